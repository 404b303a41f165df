import pytest

from tests.sources.inferred.census.files import SURNAMES


@pytest.fixture
def census(tmp_path):
    """Writes files from their text, and gives the `census` argument that names them."""

    def write(vintage=2010, surnames=SURNAMES, **places):
        files = {key: text for key, text in {"surnames": surnames, **places}.items() if text}
        for key, text in files.items():
            (tmp_path / f"{key}.csv").write_text(text, encoding="utf-8")
        return {"vintage": vintage} | {key: tmp_path / f"{key}.csv" for key in files}

    return write
