"""Failures that a user can act on."""

import re
import traceback

# With one slash too, as a URL has when it was taken for a path. Not our own example, nor a port.
_PASSWORD = re.compile(
    r"""(\w:/+(?!user:password@host)[^\s:/"']*:)(?!\d+[/\s"',.][^@\s]*(?:\s|$))(?:\S*|[^@"\n]*)(?=@)"""
    r"""|((?i:password|pwd|secret|token)=)[^\s&;"']+"""
)


class BiasmonError(Exception):
    """Something failed. The message is one paragraph: where, what, and how to mend it."""

    exit_status = 1

    def __init__(self, message: str) -> None:
        super().__init__(masked(message))


class InputError(BiasmonError):
    """The command line, the configuration or the data is wrong, so a retry can't help."""

    exit_status = 2


class LockedError(BiasmonError):
    """Something else holds a lock that is needed."""


class NoRoomError(BiasmonError):
    """A query needs more memory than the database has."""


class BadRowError(InputError):
    """A database can't compute something from one of its rows."""


def masked(text: str) -> str:
    """Without the password of any URL in it."""
    return _PASSWORD.sub(r"\1\2***", text)


def describe(error: BaseException) -> str:
    """Any exception, in words that are fit for a log or the store."""
    return str(error) if isinstance(error, BiasmonError) else describe_crash(error)


def describe_crash(error: BaseException) -> str:
    """An unexpected exception by its type and place. Its own text may quote a row or a URL."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "monitor" in frame.filename] or frames
    place = f" at {'/'.join(ours[-1].filename.split('/')[-2:])}:{ours[-1].lineno}" if ours else ""
    return (
        f"Unexpected {type(error).__name__}{place}. This is a fault in biasmon, and nothing was "
        "written. Set BIASMON_DEBUG=1 to see the traceback, which may quote your data."
    )
