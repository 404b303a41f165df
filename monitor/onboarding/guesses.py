"""Which of a relation's columns is likely which."""

import re
from collections.abc import Iterable
from itertools import islice, product

from monitor.core.values import fold, words_of
from monitor.onboarding.profile import ColumnProfile, Profile, is_model_name, keys_meet

_FAVORABLE = re.compile(
    r"1|y|yes|t|good|pass(ed)?|(approv|hir)ed?|(accept|admit|grant|offer|select)(t?ed)?|(re)?paid"
)
_UNFAVORABLE = re.compile(r"0|n|no|f|bad|den(y|ied)|declined?|(reject|fail|default)(ed)?|refused?")
_DECIDED = re.compile(r"(approv|hir|accept|admit|grant|offer|select|den[yi]|declin|reject|refus).*")
_DECISION = r"decision|predict\w*|approved|hired"
_OUTCOME = (
    r"outcome|label|target|actual|truth|true|default\w*|repa(id|y\w*)|paid|delinq\w*|charge\w* off"
    r"|fraud\w*|churn\w*|performance"
)
_TIME = "time|timestamp|date"
_ROW_ID = "(prediction|decision|application|request|inference|event|trace) id"
_VERSION = re.compile(r"\d+|(.*[ _-])?(v\d+|v?\d+(\.\d+)+)")
_NOT_LIVE = "shadow|test|dry run|replay|staging"
_NOT_LIVE_FLAG = f"^({_NOT_LIVE})( mode| traffic)?$|is ({_NOT_LIVE})$|shadow$"
_YES, _NO = {"1", "t", "y", "yes"}, {"0", "f", "n", "no"}
_MOSTLY_ONCE = 1.25  # rows for each value
_JOINS_TRIED = 12


def named(columns: Iterable[ColumnProfile], *words: str) -> list[ColumnProfile]:
    """The columns whose names hold one of these words, best word first."""
    columns = list(columns)
    found = [c for word in words for c in columns if re.search(rf"\b({word})\b", words_of(c.name))]
    return list({column.name: column for column in found}.values())


def time_column(log: Profile) -> ColumnProfile | None:
    columns = [column for column in log.columns if column not in birth_columns(log)]
    unix = [own for own in named(columns, f"{_TIME}|ts|at|epoch|unix") if own.time_unit]
    times = unix + [column for column in columns if column.kind in ("instant", "naive")]
    likely = named(times, r"deci\w+|predict\w*|scored", f"created|{_TIME}")
    return next(iter([*likely, *times, *named(columns, _TIME)]), None)


def birth_columns(profile: Profile) -> list[ColumnProfile]:
    found = named(profile.columns, r"dob|birth ?(date|day)|date of birth|born( on| at)?$")
    return [column for column in found if not named([column], "year")]


def id_column(profile: Profile) -> ColumnProfile | None:
    columns = [column for column in profile.columns if not is_model_name(column.name)]
    return next(iter(named(columns, "^id$", _ROW_ID, "id|key|uuid")), None)


def is_retried(key: ColumnProfile | None) -> bool:
    """Whether it is named as one decision's id, and yet repeats."""
    if key is None or key.repeats <= 1:
        return False
    # A plain id that repeats a lot is more likely a person's.
    return bool(named([key], _ROW_ID) or (named([key], "^id$") and key.repeats < _MOSTLY_ONCE))


def model_column(log: Profile) -> ColumnProfile | None:
    """One that tells several models apart, and not the versions of one."""
    several = (own for own in log.columns if is_model_name(own.name) and len(own.values) > 1)
    return next((own for own in several if not all(map(_VERSION.fullmatch, own.values))), None)


def shadow_values(log: Profile) -> dict[str, list[str]]:
    """The values that mark traffic which decided nothing, by column."""
    found = {}
    for column in log.columns:
        folded = {fold(value): value for value in column.values}
        if folded.keys() <= _YES | _NO and named([column], _NOT_LIVE_FLAG):
            marks = [value for key, value in folded.items() if key in _YES]
        else:  # in most columns, a word such as "test" can be a real decision's
            words = _NOT_LIVE if named([column], "traffic|env|environment") else "shadow|dry run"
            marks = [value for key, value in folded.items() if re.fullmatch(words, words_of(key))]
        if marks:
            found[column.name] = marks
    return found


def decision_column(log: Profile) -> ColumnProfile | None:
    others = [own for own in log.columns if own not in outcome_columns(log)]
    return _decision_like(log, others, _DECISION, "result|status")


def outcome_columns(log: Profile) -> list[ColumnProfile]:
    """Named for what came of a decision, and with neither the name nor the values of one."""
    return [
        own
        for own in named(log.columns, _OUTCOME)
        if not named([own], _DECISION, "score|probability")
        and not any(_DECIDED.fullmatch(fold(value)) for value in own.values)
    ]


def outcome_column(outcomes: Profile) -> ColumnProfile | None:
    return _decision_like(outcomes, outcomes.columns, "outcome|label|repaid|actual")


def _decision_like(
    profile: Profile, columns: Iterable[ColumnProfile], *words: str
) -> ColumnProfile | None:
    others = [c for c in columns if c not in protected_columns(profile)]
    others = [c for c in others if c.name not in shadow_values(profile)]
    few = [column for column in others if 0 < len(column.values) <= 6]
    numbers = [column for column in others if column.kind == "number"]
    two_way = [column for column in few if all(split_values(column))]
    return next(iter([*named(few, *words), *two_way, *named(numbers, "score|probability")]), None)


def split_values(column: ColumnProfile) -> tuple[list[str], list[str]]:
    """The values that read as favorable, and those that read as unfavorable."""
    favorable, unfavorable = (
        [value for value in column.values if pattern.fullmatch(fold(value))]
        for pattern in (_FAVORABLE, _UNFAVORABLE)
    )
    return favorable, unfavorable


def protected_columns(profile: Profile) -> list[ColumnProfile]:
    words = r"sex|gender|race|ethnic\w*|age|religion|disab\w+|marital|nationality|veteran"
    return [c for c in named(profile.columns, words) if c.values or c.blank or named([c], "age")]


def segment_columns(log: Profile) -> list[ColumnProfile]:
    few = [c for c in log.columns if c.values and c not in protected_columns(log)]
    return named(few, "version|release", "channel", "product", "region")[:4]


def join_columns(log: Profile, side: Profile, *, by_log_id: bool) -> tuple[str, str] | None:
    """(log column, side column): an outcome cites the log's id; the log cites a person's.

    Of the pairs that the names suggest, it is the first that shares values, or has none yet.
    """
    citing, cited = (side, log) if by_log_id else (log, side)
    if (key := id_column(cited)) is None:
        return None
    keys = named(citing.columns, "id|key|uuid")
    same = [column for column in keys if column.name == key.name and words_of(key.name) != "id"]
    stem = words_of(cited.location.rsplit("/", 1)[-1]).split()
    about = [c for c in keys if any(words_of(c.name)[:5] == word[:5] for word in stem)]
    foreign = [column for column in keys if words_of(column.name) != "id"]
    # A decision's own id can meet a person's by accident, if both are numbers.
    foreign.sort(key=lambda column: bool(named([column], _ROW_ID)) != by_log_id)
    pairs = product([key, *named(cited.columns, "id|key|uuid")], [*same, *about, *foreign, *keys])
    # Two columns called "id" number their own tables' rows, and share values by accident.
    likely = {
        (own.name, other.name)[:: 1 if by_log_id else -1]: own.blank or other.blank
        for own, other in pairs
        if words_of(other.name) != "id" or not foreign
    }
    for (own, other), blank in islice(likely.items(), _JOINS_TRIED):
        if blank or keys_meet(log, side, own, other):
            return own, other
    return None
