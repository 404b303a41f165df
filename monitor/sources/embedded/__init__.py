"""Counting in the embedded DuckDB: files, and relations that are in different places."""
