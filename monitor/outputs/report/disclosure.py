"""The period's counts as the page may show them.

Blanking a small group would leave it to be found by subtraction. So small groups are merged, with
each other or into one larger group, and every pooled figure is worked out from the merged counts.
"""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

from monitor.core import caps
from monitor.core.cube import OVERLAP, Cube, Margin, Sums, added, crossed, with_partner
from monitor.metrics.comparison import Confusion
from monitor.metrics.inferred import Weights
from monitor.metrics.references import reference_of
from monitor.metrics.spec import Spec
from monitor.outputs.report.data import ReportData
from monitor.outputs.report.suppression import is_small, withheld

TOGETHER = "Suppressed groups together"

Labels = dict[str, dict[str, str]]  # by facet: the row of the page that each group is counted in


@dataclass(frozen=True)
class Disclosure:
    spec: Spec
    min_cell: int
    cube: Cube
    mature: Cube
    references: Mapping[str, str]  # of the plain facets, as labelled
    labels: Labels
    small: Mapping[str, list[str]]  # each facet's groups of under `min_cell` decisions
    parts: Mapping[str, Mapping[str, tuple[str, ...]]]  # of each label, by plain facet
    weighed: tuple[Cube, Cube]  # the two cubes, before an inferred facet's counts are estimated
    hidden: dict[str, set[str]] = field(default_factory=dict)  # labels with no figures

    def label(self, facet: str, group: str) -> str:
        return self.labels.get(facet, {}).get(group, group)

    def reference(self, facet: str) -> str | None:
        return reference_of(self.spec.all_facets[facet], self.references)

    def weights(self, facet: str) -> Weights | None:
        inferred = facet in self.spec.estimators
        return Weights(self.spec, self.weighed[0], facet) if inferred else None

    def decisions(self, facet: str) -> dict[str, Confusion]:
        """Every label's counts, hidden or not."""
        found = {label: Confusion.of(own) for label, own in self.cube.groups(facet).items()}
        return {label: found.get(label, Confusion()) for label in self.parts[facet]}

    def suppresses(self, facet: str, group: str) -> bool:
        """Whether nothing may be said of a group, even from a single window."""
        hidden = self.label(facet, group) in self.hidden.get(facet, ())
        return hidden or group in self.small.get(facet, ())

    def merged(self, facet: str, group: str) -> bool:
        return self.label(facet, group) != group

    def withholding(self, sizes: Mapping[str, Mapping[str, float]]) -> dict[str, set[str]]:
        """The labels to hide in a table of each facet, whose cells have these sizes."""
        facets, hidden = self.spec.all_facets, dict[str, set[str]]()
        for facet in sorted(sizes, key=lambda name: len(facets[name])):
            within = [other for other in hidden if {*facets[other]} <= {*facets[facet]}]
            totals: dict[str, list[Hashable]] = {}
            already = set(self.hidden.get(facet, ()))
            for label in sizes[facet]:
                own = dict(zip(facets[facet], self.parts[facet][label], strict=True))
                above = [(name, _named([own[part] for part in facets[name]])) for name in within]
                totals[label] = ["all", *above]
                if any(wider in hidden[name] for name, wider in above):
                    already.add(label)
            hidden[facet] = withheld(sizes[facet], totals, self.min_cell, already)
        return hidden


def disclose(data: ReportData) -> Disclosure:
    spec, min_cell, cube = data.spec, data.settings.min_cell, data.cube
    labels: Labels = {}
    parts: dict[str, dict[str, tuple[str, ...]]] = {}
    small = {}
    found: dict[str, tuple[str, ...]]
    for facet, plain in spec.all_facets.items():
        sizes = {group: Confusion.of(own).n for group, own in sorted(cube.groups(facet).items())}
        small[facet] = [group for group, rows in sizes.items() if is_small(rows, min_cell)]
        if len(plain) == 1:
            sizes = dict.fromkeys(spec.facets[facet].declared, 0) | sizes
            merged = _merged(sizes, small[facet], data.references.get(facet), min_cell)
            found = {group: (merged.get(group, group),) for group in sizes}
            rows = list(found.values())
        else:
            found = {group: _relabelled(group, [labels[p] for p in plain]) for group in sizes}
            rows = list(found.values())
            if prod(len(parts[p]) for p in plain) <= caps.GROUPS_PER_INTERSECTION:
                rows += product(*(parts[p] for p in plain))  # an empty cell may be needed as cover
        labels[facet] = {group: _named(own) for group, own in found.items()}
        parts[facet] = {_named(own): own for own in sorted(rows)}
    references = {f: labels[f].get(group, group) for f, group in data.references.items()}
    pooled, mature = (_merge(own, labels) for own in (cube, data.mature))
    estimated = _estimated(spec, pooled), _estimated(spec, mature)
    shown = Disclosure(
        spec, min_cell, *estimated, references, labels, small, parts, (pooled, mature)
    )
    rows_of = {f: {label: own.n for label, own in shown.decisions(f).items()} for f in parts}
    return replace(shown, hidden=shown.withholding(rows_of))


def _estimated(spec: Spec, cube: Cube) -> Cube:
    for facet in spec.estimators:
        own = Weights(spec, cube, facet).estimated(list(cube.groups(facet)))
        cube = replace(cube, margins=cube.margins | own.margins, sums=cube.sums | own.sums)
    return cube


def _named(parts: Collection[str]) -> str:
    return crossed(parts) if len(parts) > 1 else next(iter(parts))


def _merged(
    sizes: Mapping[str, float], small: list[str], reference: str | None, min_cell: int
) -> dict[str, str]:
    rows = sum(sizes[group] for group in small)
    larger = [group for group, n in sizes.items() if n and not is_small(n, min_cell)]
    # At either extreme their total would say that each has one row, or the most that it can.
    enough = rows >= min_cell and len(small) < rows < len(small) * (min_cell - 1)
    if enough or not small or not larger:
        return dict.fromkeys(small, TOGETHER)
    host = min(larger, key=lambda group: (group == reference, sizes[group]))
    return dict.fromkeys([*small, host], f"{host} (with suppressed)")


def _relabelled(group: str, labels: list[dict[str, str]]) -> tuple[str, ...]:
    """An intersection's group, as the label of each of its parts."""
    pieces, found = group.split(" & "), []
    for own in labels:
        text = pieces.pop(0)
        if text in own and "&" not in text:
            found.append(own[text])
            continue
        quoted = {crossed([name]): label for name, label in own.items()}
        while text not in quoted and pieces:
            text += f" & {pieces.pop(0)}"
        found.append(quoted[text])
    return tuple(found)


def _merge(cube: Cube, labels: Labels) -> Cube:
    margins: dict[tuple[str, str], Margin] = {}
    for (facet, dimension), margin in cube.margins.items():
        own = margins[facet, dimension] = {}
        for (group, value), counts in margin.items():
            other = labels[facet][value] if value and dimension == OVERLAP else value
            cell = (group and labels[facet][group], other)
            own |= added({cell: own[cell]} if cell in own else {}, {cell: counts})
    sums: Sums = {}
    for (facet, group, name), amounts in cube.sums.items():
        key = (facet, labels[facet].get(group, group), with_partner(name, labels[facet]))
        sums |= added({key: sums[key]} if key in sums else {}, {key: amounts})
    return replace(cube, margins=margins, sums=sums)
