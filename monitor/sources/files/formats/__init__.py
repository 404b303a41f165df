"""Delimited text, JSON, workbooks, Parquet and DataFrames, read a chunk at a time."""

from monitor.sources.files.formats.chunk import Chunk
from monitor.sources.files.formats.options import ReadOptions
from monitor.sources.files.formats.table import Table, frame_table, open_table

__all__ = ["Chunk", "ReadOptions", "Table", "frame_table", "open_table"]
