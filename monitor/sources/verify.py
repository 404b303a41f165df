"""The values that the source really holds, against those that are configured."""

from collections import Counter
from collections.abc import Iterator

from monitor.core.cube import MATCHED, Cube, State, decided, with_outcome
from monitor.core.errors import InputError
from monitor.core.values import Values, says_unknown, shortest
from monitor.core.wording import counted, listed, quoted
from monitor.metrics.references import references_in
from monitor.metrics.spec import Decision, Outcome
from monitor.sources.counting import CubeReader
from monitor.sources.plan import INVALID, NOT_A_NUMBER, Field, Plan
from monitor.sources.scales import wrong_scale

_MOST_VALUES_SHOWN = 40  # a column with more is no category, and may well be personal
_MISSPELLED_SHARE = 0.05


def verify_values(reader: CubeReader, pooled: Cube, *, strict: bool) -> None:
    """Raise if a configured value looks wrong.

    A scan must also accept a day on which everyone was denied, so unless `strict` it objects
    only when the column holds something else that the absent value could have meant.
    """
    if pooled.rows and (problems := dict.fromkeys(_problems(reader, pooled, strict))):
        raise InputError(" ".join(problems))


def verify_groups(reader: CubeReader, pooled: Cube) -> None:
    """As `verify_values`, for an analysis that has no use for decisions."""
    if problems := list(_group_problems(reader, pooled, strict=False)):
        raise InputError(" ".join(problems))


def nobody_left(plan: Plan, cube: Cube) -> InputError:
    return InputError(
        f"{plan.spec.place('source', 'where')} leaves out all {cube.rows_read:,} rows, by "
        f"{listed(cube.left_out)}. Check its values against what the data holds."
    )


def unknown_notes(reader: CubeReader, cube: Cube, facet: str) -> Iterator[str]:
    """A facet's values that could be either a group or unknown, and how to ask for the other."""
    spec, label, seen = reader.plan.spec, reader.plan.facets[facet].label, reader.not_known[facet]
    if words := sorted(seen.keys() - spec.facets[facet].not_known):
        yield (
            f"{label} is {listed(words, last='or')} in "
            f"{counted(sum(map(seen.__getitem__, words)), 'row')}, which count as unknown. If "
            f"such a word is a group, name it in {spec.place('literal')}."
        )
    if vague := sorted(filter(says_unknown, cube.groups(facet))):
        yield (
            f"{label} has {listed(vague)}, compared as a group but never the benchmark. "
            f"To count it as unknown, name it in {spec.place('facets', facet, 'unknown')}."
        )


def _problems(reader: CubeReader, pooled: Cube, strict: bool) -> Iterator[str]:
    plan, spec = reader.plan, reader.plan.spec
    for field, section, count in (
        (plan.decision, spec.decision, decided),
        (plan.outcome, spec.outcome, with_outcome),
    ):
        if field and section and (seen := reader.seen[field.name]):
            counts = {state: count(pooled.logged, state) for state in State}
            held = wrong_scale(reader, field, section, counts)
            if key := "favorable" if held else _misspelled_key(section, seen, counts, strict):
                value = getattr(section, key)
                wanted = listed(value.members) if isinstance(value, Values) else quoted(value)
                place = spec.place(field.name, key)
                yield f"{place} is {wanted}, but {held or _holds(field, seen)}"
        elif field is plan.decision and strict:
            yield f"{plan.decision.place}: {plan.decision.label} is empty. Name another column."
    yield from _group_problems(reader, pooled, strict)


def _group_problems(reader: CubeReader, pooled: Cube, strict: bool) -> Iterator[str]:
    plan, spec = reader.plan, reader.plan.spec
    references = references_in(spec, pooled)
    for name, facet in spec.facets.items():
        field, groups = plan.facets[name], pooled.groups(name)
        seen = reader.seen[field.name]
        if facet.inferred:
            yield from _inference_problems(plan, pooled, name)
        elif facet.groups and seen and not groups:
            place = spec.place("facets", name, "groups")
            yield f"{place} match no row: {_holds(field, seen)}"
        elif references.get(name) not in (None, *groups) and (
            groups if strict else len(groups) > 1 and not facet.groups
        ):
            place = spec.place("facets", name, "reference")
            yield f"{place} is {quoted(facet.reference)}, but {_holds(field, seen)}"


def _inference_problems(plan: Plan, pooled: Cube, name: str) -> Iterator[str]:
    matches = pooled.noted(MATCHED, name)
    if matches.get(INVALID, 0) > sum(matches.values()) / 2:
        yield (
            f"{plan.spec.place('facets', name, 'probabilities')}: in most rows these columns "
            "are not probabilities that add up to 1. Use fractions, not percentages, and list "
            "every group, or let one be others."
        )


def _misspelled_key(
    section: Decision, seen: Counter[str], counts: dict[State, float], strict: bool
) -> str | None:
    """The key, favorable or unfavorable, whose values seem to be misspelled."""
    if section.type != "binary":
        return None if counts[State.FAVORABLE] else "type"
    # A table may list only the bad outcomes, and leave the good ones to be assumed.
    assumes = isinstance(section, Outcome) and section.missing == "favorable"
    assumed = counts[State.MISSING] if assumes else 0
    if not isinstance(section.favorable, Values):
        no_numbers = set(seen) == {str(NOT_A_NUMBER)}
        never = not counts[State.FAVORABLE] and not assumed
        return "favorable" if no_numbers or (strict and never) else None
    listed_values = {*section.favorable.members, *getattr(section.unfavorable, "members", ())}
    others = {value: n for value, n in seen.items() if shortest(value) not in listed_values}
    unexplained = sum(others.values()) >= _MISSPELLED_SHARE * seen.total()
    if not counts[State.FAVORABLE] and not assumed:
        several = len(others) > 1 and counts[State.UNFAVORABLE] > max(others.values())
        strict |= any(value.startswith(("<", ">")) for value in listed_values)  # a broken rule
        return "favorable" if strict or (unexplained if section.unfavorable else several) else None
    if not (section.unfavorable and unexplained):
        return None
    if not counts[State.UNFAVORABLE]:
        return "unfavorable"
    return None if counts[State.FAVORABLE] else "favorable"


def _holds(field: Field, seen: Counter[str]) -> str:
    if field.born and set(seen) == {str(NOT_A_NUMBER)}:
        return f"{field.label} holds no birth dates. Use a date, or text such as 1960-03-15."
    if field.bands:
        if set(seen) == {str(NOT_A_NUMBER)}:
            return (
                f"{field.label} holds no numbers. In place of a rule, list its values in brackets; "
                "or if they have decimal commas, set the decimal mark."
                + " For birth dates, use born."
                * field.name.startswith("facet")
            )
        return f"no number in {field.label} falls in that range. Check the column's scale."
    if len(seen) > _MOST_VALUES_SHOWN:
        return (
            f"{field.label} holds more than {_MOST_VALUES_SHOWN} other values. Check the "
            'column; for numbers, write a rule such as ">= 0.5".'
        )
    return f"{field.label} holds {listed(sorted(seen), most=_MOST_VALUES_SHOWN)}. Use one of those."
