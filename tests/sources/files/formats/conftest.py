import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from monitor.sources.files.formats import (
    ReadOptions,
    cells,
    delimited,
    jsonlines,
    open_table,
    table,
)


@pytest.fixture(params=["whole", "row by row"])
def chunking(request, monkeypatch):
    """Runs a test twice, since no result may depend on where the file is cut."""
    if request.param == "row by row":
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1)
        monkeypatch.setattr(jsonlines, "BLOCK_CHARACTERS", 1)
        monkeypatch.setattr(cells, "BATCH_ROWS", 1)
        monkeypatch.setattr(table, "CHUNK_ROWS", 1)


@pytest.fixture
def read(tmp_path, chunking):
    """Saves text, bytes or Arrow cells (as Parquet) and reads columns back as plain lists."""

    def read(content, *columns, kind="text", expected=(), **options):
        path = tmp_path / "log"
        if isinstance(content, pa.Array):
            pq.write_table(pa.table({"x": content}), path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        opened = open_table(path, ReadOptions(place="source.", **options), expected=expected)
        result = {name: [] for name in columns or opened.columns}
        for chunk in opened.chunks(list(result)):
            for name, values in result.items():
                found = getattr(chunk, kind)(name).tolist()
                values.extend(cell if cell == cell else None for cell in found)
        return result

    return read
