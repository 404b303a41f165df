"""`audit --pairs`: the file of rows to review."""

from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.cli.options import Format
from monitor.cli.output import emit
from monitor.core.errors import InputError

if TYPE_CHECKING:
    from monitor.analysis.audit.request import AuditRequest
    from monitor.analysis.audit.run import Audit


def check_pairs_file(path: Path | None, row_id: str | None, source: Path) -> None:
    from monitor.outputs.saving import check_destination

    if path:
        target = check_destination(path, "--pairs", [source], [".csv"])
        if source.resolve() in target.parents or target.match(str(source.resolve())):
            raise InputError("--pairs is among the files that this command reads. Name another.")
    elif row_id:
        raise InputError("--id names the rows of a file of pairs. Add --pairs FILE.csv.")


def write_pairs(audit: "Audit", request: "AuditRequest", path: Path, source: Path) -> list[str]:
    """It returns what to say of them."""
    from monitor.analysis.audit.pairs import file_pairs
    from monitor.outputs.saving import replacing

    found = file_pairs(audit, request)
    draft = replacing(path, "--pairs", [source], [".csv"], personal=True)
    with draft as file, redirect_stdout(file):
        emit(found.records, found.fields, Format.CSV, lambda _: ())
    return [*found.notes, f"Pairs: {path}. It holds personal rows."]
