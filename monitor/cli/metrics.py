"""`biasmon metrics`: the catalogue, explained."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells
from monitor.cli.options import DEFAULT_CONFIG, Format, Formatting, UnusedConfig, metric_code
from monitor.cli.output import emit
from monitor.core.results import Record

_FIELDS = ("code", "name", "formula", "question", "parity", "adverse", "needs", "types", "aliases")
_NEEDS = {"number": "a score, a price or a numeric decision", "unit": "a price with a unit"}


def metrics(
    code: Annotated[str | None, typer.Argument(help="One metric, such as DI.")] = None,
    style: Formatting = Format.TABLE,
    config_path: UnusedConfig = DEFAULT_CONFIG,
) -> None:
    """Explain each metric, and which question it answers."""
    from monitor.metrics.catalogue import METRICS, split_code

    chosen = [split_code(metric_code(code, "The metric"))[0]] if code else METRICS.values()
    records = [
        vars(m) | {"needs": m.inputs, "types": list(m.types), "aliases": list(m.aliases)}
        for m in chosen
    ]
    shown = [{name: record[name] for name in _FIELDS} for record in records]
    emit(shown, _FIELDS, style, _one_metric if code else _by_question)


def _by_question(records: list[Record]) -> Iterator[RenderableType]:
    for question in dict.fromkeys(record["question"] for record in records):
        yield cells.heading(question)
        yield from (f"  {r['code']:<15}{r['name']}" for r in records if r["question"] == question)
    yield cells.remark("For a metric's formula and inputs: biasmon metrics CODE")


def _one_metric(records: list[Record]) -> Iterator[RenderableType]:
    (record,) = records
    also = f" (also {', '.join(record['aliases'])})" if record["aliases"] else ""
    worse = {"either": "Its size shows a difference, but not who is worse off."}
    yield cells.heading(f"{record['code']}{also}: {record['name']}")
    yield f"Asks:     {record['question']}"
    yield f"Formula:  {record['formula']}"
    yield f"Parity:   {record['parity']}. " + worse.get(
        record["adverse"], f"The group is worse off when it is {record['adverse']}."
    )
    yield f"Needs:    {', '.join(_NEEDS.get(need, need) for need in record['needs'])}"
    yield f"Types:    {', '.join(record['types'])}"
    yield cells.remark("a is the reference and d the group; + is favorable; P is a distribution.")
    if record["code"] in ("DPPL", "ADJ_DPPL", "DI", "DPL", "FT"):
        yield "For a number that is worse when high, such as a price, the worse side is the other."
    if record["code"] == "MCNEMAR_TABLE":
        yield "It tests whether the group's share of rows equals the denial rate, not fairness."
