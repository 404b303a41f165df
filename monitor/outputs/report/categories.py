"""Local Law 144's categories, which are those of the EEO-1 report, made from a page's groups."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from monitor.config.monitor import Reporting
from monitor.core.cube import crossed
from monitor.core.values import says_unknown, words_of
from monitor.metrics.spec import Spec
from monitor.outputs.report.disclosure import Disclosure
from monitor.outputs.report.layout import Context

WORDS = {"sex": ("sex", "gender"), "race": ("race",), "ethnicity": ("ethnicity", "hispanic")}
_HISPANIC = re.compile(
    r"(?!(no|not|non)\b|.*\b(not|non) ?(hispanic|latin)).*(hispanic|latin).*|yes|y"
)
_RACE, _BOTH = "Race or ethnicity", "Sex and race or ethnicity"

Members = dict[str, list[tuple[str, str]]]  # by category: the facet and label of each of its cells


class Roles(NamedTuple):
    """The facet that holds each. There is an `ethnicity` only if it is apart from `race`."""

    sex: str | None
    race: str | None
    ethnicity: str | None

    @classmethod
    def of(cls, spec: Spec, settings: Reporting) -> "Roles":
        sex, race, ethnicity = (_find(spec, key, settings.facets.get(key)) for key in WORDS)
        return cls(sex, race or ethnicity, ethnicity if race and race != ethnicity else None)

    def inferred(self, spec: Spec) -> list[str]:
        return [name for name in self if name in spec.estimators]

    def recorded(self, spec: Spec) -> "Roles":
        sex, race, ethnicity = (None if name in spec.estimators else name for name in self)
        return Roles(sex, race or ethnicity, race and ethnicity)

    def uncounted(self, spec: Spec) -> list[tuple[str, ...]]:
        """The intersections that the tables need, and the spec lacks."""
        sex, race, ethnicity = self
        wanted: list[tuple[str | None, ...]] = [(sex, race)]
        if ethnicity:  # many Hispanic people give no race, so they are counted apart from it
            wanted = [(race, ethnicity), (sex, ethnicity), (sex, race, ethnicity)]
        whole = (tuple(filter(None, parts)) for parts in wanted if all(parts))
        return [parts for parts in whole if not _crossing(spec, *parts)]


@dataclass(frozen=True)
class Categories:
    """The rows of one table."""

    title: str
    facet: str  # of most of its cells
    members: Members


def categories(context: Context, roles: Roles) -> Iterator[Categories]:
    shown, (sex, race, ethnicity) = context.shown, roles
    if sex:
        yield _as_counted(shown, "Sex", sex)
    if not race:
        return
    hispanic = is_hispanic(shown, ethnicity) if ethnicity else {}
    if combined := _combined(shown, _RACE, roles._replace(sex=None), hispanic):
        yield combined
    else:
        yield _as_counted(shown, "Race" if ethnicity else _RACE, race)
        yield from [_as_counted(shown, "Ethnicity", ethnicity)] if ethnicity else ()
    if sex and (combined := _combined(shown, _BOTH, roles, hispanic)):
        yield combined
    elif sex and (both := _crossing(shown.spec, sex, race)):
        yield _as_counted(shown, "Sex and race" if ethnicity else _BOTH, both)


def is_hispanic(shown: Disclosure, facet: str) -> dict[str, bool]:
    """For each label that says one way or the other. Empty unless some label says yes."""
    groups = [group for group in shown.labels[facet] if not says_unknown(group)]
    flag = {*groups} == {"0", "1"}
    found = {
        shown.label(facet, group): group == "1" if flag else _says_hispanic(group)
        for group in groups
        if group not in shown.small[facet] and group != "joint"
    }
    return found if any(found.values()) else {}


def _says_hispanic(group: str) -> bool:
    return bool(_HISPANIC.fullmatch(words_of(group)))


def _as_counted(shown: Disclosure, title: str, facet: str) -> Categories:
    members = {
        label: [(facet, label)]
        for label, parts in shown.parts[facet].items()
        if not _is_unknown(shown, facet, parts)
    }
    return Categories(title + _aside(title, facet), facet, members)


def _combined(
    shown: Disclosure, title: str, roles: Roles, hispanic: Mapping[str, bool]
) -> Categories | None:
    """Hispanic people of any race, and then each race without them."""
    sex, race, ethnicity = roles
    any_race, by_race = _crossing(shown.spec, sex, ethnicity), _crossing(shown.spec, *roles)
    if not (hispanic and race and ethnicity and any_race and by_race):
        return None
    members: Members = {}
    for facet in (any_race, by_race):
        for label, parts in shown.parts[facet].items():
            own = dict(zip(shown.spec.all_facets[facet], parts, strict=True))
            wanted = hispanic.get(own[ethnicity]) is (facet == any_race)
            if wanted and not _is_unknown(shown, facet, parts):
                name = "Hispanic or Latino"
                if facet == by_race and not _says_hispanic(own[race]):
                    name = f"{own[race]} (not Hispanic)"
                name += " (with suppressed)" * (own[ethnicity] not in shown.labels[ethnicity])
                name = crossed([own[sex], name]) if sex else name
                members.setdefault(name, []).append((facet, label))
    return Categories(title, by_race if sex else race, dict(sorted(members.items())))


def _is_unknown(shown: Disclosure, facet: str, parts: tuple[str, ...]) -> bool:
    """Such as "declined". Beside suppressed cells it keeps its row, as it may be their cover."""
    return any(map(says_unknown, parts)) and not shown.hidden[facet] and not shown.small[facet]


def _crossing(spec: Spec, *parts: str | None) -> str | None:
    """The facet or intersection of just these facets, in any order."""
    wanted = set(filter(None, parts))
    return next((name for name, own in spec.all_facets.items() if {*own} == wanted), None)


def _aside(title: str, facet: str) -> str:
    plain = set(re.findall(r"\w+", facet.casefold())) <= set(title.casefold().split())
    return "" if plain else f" ({facet})"


def _find(spec: Spec, key: str, configured: str | None) -> str | None:
    """The facet so named; else the only one with the word in its name, as in applicant_sex."""
    if configured in spec.facets:
        return configured
    words = {name: re.findall(r"[a-z]+", words_of(name)) for name in spec.facets}
    for word in WORDS[key]:
        exact = [name for name, own in words.items() if own == [word]]
        if len(found := exact or [name for name, own in words.items() if word in own]) == 1:
            return found[0]
    return None
