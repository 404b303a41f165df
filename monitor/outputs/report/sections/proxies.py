"""Features that stand in for a facet, beside how much the model leans on them."""

from collections.abc import Iterator

from monitor.core import wording
from monitor.core.results import Record
from monitor.core.wording import Finding
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable

_MOST_FEATURES = 12


def proxies(context: Context) -> PageSection | None:
    if not (records := context.data.proxies):
        return None
    from monitor.analysis.proxies.findings import LEAST_AUC  # which loads scipy.stats

    shown = context.shown
    # Each row names one group, so none may be of a group that the page suppresses.
    usable = [
        r
        for r in records
        if r["group"] is not None
        and not any(shown.suppresses(r["facet"], r[side]) for side in ("group", "reference"))
    ]
    tables, findings = [], list[Finding]()
    for facet in dict.fromkeys(record["facet"] for record in usable):
        own = [record for record in usable if record["facet"] == facet]
        tables.append(_table(facet, own))
        findings += _findings(facet, own)
    return PageSection("proxies", "Proxies", {"tables": tables, "least": LEAST_AUC}, findings)


def _table(facet: str, records: list[Record]) -> PageTable:
    best: dict[str, Record] = {}
    for record in sorted(records, key=lambda r: (not r["strongest"], -(r["auc"] or 0))):
        if record["feature"] is not None:
            best.setdefault(record["feature"], record)
    ranked = sorted(best.values(), key=lambda record: record["rank"] or len(records))
    together = [record for record in records if record["feature"] is None]
    explained = any(record["importance_share"] is not None for record in ranked)
    return PageTable(
        facet,
        ("Feature", "Group", "AUC", *["Importance"] * explained),
        [_row(record, explained) for record in (*ranked[:_MOST_FEATURES], *together)],
        [f"The first {_MOST_FEATURES} of {len(ranked):,}."] * (len(ranked) > _MOST_FEATURES),
        text_columns=2,
    )


def _row(record: Record, explained: bool) -> list[Cell]:
    flag = "influential proxy" if record["influential"] else "proxy" * bool(record["proxy"])
    row = [Cell(record["feature"] or "All together", flag, bool(flag)), Cell(record["group"])]
    if record["auc"] is None:
        return [*row, Cell(record["reason"], words=True)]
    ends = " to ".join(wording.number(record[end]) for end in ("low", "high"))
    share = record["importance_share"] if record["feature"] else None
    importance = Cell("" if share is None else wording.percent(share))
    return [*row, Cell(wording.number(record["auc"]), ends), *[importance] * explained]


def _findings(facet: str, records: list[Record]) -> Iterator[Finding]:
    def having(flag: str) -> list[str]:
        return list(dict.fromkeys(r["feature"] for r in records if r["feature"] and r[flag]))

    if names := having("proxy"):
        leaned_on = having("influential")
        yield Finding(
            "concern",
            f"{wording.series(names)} can stand in for {facet}.",
            f"The model leans on {wording.series(leaned_on)}." if leaned_on else "",
        )
