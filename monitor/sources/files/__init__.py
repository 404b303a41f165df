"""The file source: rows are joined and counted a chunk at a time."""
