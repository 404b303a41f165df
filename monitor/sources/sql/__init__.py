"""The SQL source: rows are joined and counted inside the database."""
