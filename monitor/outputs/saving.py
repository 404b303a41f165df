"""Writing a page or a list: whole or not at all, and never over a file of another kind."""

import contextlib
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from monitor.core.errors import InputError
from monitor.core.wording import quoted

_PAGE = (".html", ".htm")


def check_destination(
    path: Path, option: str, inputs: Iterable[Path] = (), suffixes: Sequence[str] = _PAGE
) -> Path:
    """The file that `path` leads to, if it may be written. `option` names it in errors."""
    place = f"{option} is {quoted(path)}"
    try:
        target = Path(os.path.realpath(path.expanduser()))
        exists = target.exists()
        if exists and any(own.exists() and target.samefile(own) for own in inputs):
            raise InputError(f"{place}, which this command reads. Name another file.")
        if exists and not target.is_file():
            raise InputError(f"{place}, which is not a file. Name one, as in report{suffixes[0]}.")
        if target.suffix.lower() not in suffixes:
            raise InputError(
                f"{place}. Name a file that ends in {suffixes[0]}, and is no link to another."
            )
        if not target.parent.is_dir():
            raise InputError(f"{place}, but there is no folder {target.parent}. Create it first.")
    except (OSError, RuntimeError) as error:
        raise _unwritable(place, error) from None
    return target


def write_page(page: str, path: Path, option: str, inputs: Iterable[Path] = ()) -> None:
    with replacing(path, option, inputs) as file:
        file.write(page)


@contextlib.contextmanager
def replacing(
    path: Path,
    option: str,
    inputs: Iterable[Path],
    suffixes: Sequence[str] = _PAGE,
    *,
    personal: bool = False,
) -> Iterator[TextIO]:
    """A draft that takes the file's place, and its permissions, if the block ends well.

    A new file of `personal` rows is for its owner alone.
    """
    target = check_destination(path, option, inputs, suffixes)
    draft = target.with_name(f".biasmon-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            elif personal:
                draft.chmod(0o600)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(f"{option} is {quoted(path)}", error) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _unwritable(place: str, error: Exception) -> InputError:
    why = getattr(error, "strerror", None) or error
    return InputError(f"{place}, which can't be written: {why}. Choose another place.")
