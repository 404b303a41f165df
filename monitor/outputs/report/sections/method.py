"""How the figures were made, and how to make them again."""

import shlex
from collections.abc import Iterator
from datetime import UTC

from monitor.config.fingerprints import judging_definition, spec_definition
from monitor.core import wording
from monitor.core.installation import VERSION
from monitor.core.settings import Selector
from monitor.core.values import Values
from monitor.metrics.catalogue import split_code
from monitor.metrics.spec import Decision
from monitor.outputs.report.data import ReportPeriod
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable, limit_words
from monitor.outputs.report.pooling import ordered_codes


def method(context: Context) -> PageSection:
    data, past = context.data, context.data.history
    used = dict.fromkeys(split_code(code)[0] for code in ordered_codes(data))
    note = (
        "a is the reference, and d the group. Of a number, a rate is its mean; of categories, "
        "each is taken against the rest, and the furthest from parity is shown."
    )
    rows = [[Cell(f"{metric.name} ({metric.code})"), Cell(metric.formula)] for metric in used]
    content = {
        "facts": dict([*scope(context), *_provenance(context)]),
        "formulas": PageTable("Formulas", ("Metric", "Formula"), rows, [note], text_columns=2),
        "compares": bool(data.spec.facets),
        "min_cell": data.settings.min_cell,
        "command": past and report_command(context, past),
    }
    return PageSection("method", "Method and provenance", content)


def _selector(selector: Selector) -> str:
    return ", ".join(selector.members) if isinstance(selector, Values) else str(selector)


def meaning(section: Decision) -> str:
    said = [section.column]
    for name in ("favorable", "unfavorable"):
        if selector := getattr(section, name):
            said.append(f"{name}: {_selector(selector)}")
    if section.type != "binary":
        said.append(
            f"{section.type}{f', where {section.adverse} is worse' * bool(section.adverse)}"
        )
    return "; ".join(said)


def source(context: Context) -> Iterator[tuple[str, str]]:
    data = context.data
    if past := data.history:
        document = past.stored.definitions["extraction"].document
        yield (
            "Source",
            (document["source"] or {}).get("table", f"The query or files of {data.name}"),
        )
    elif data.reader:
        yield "Source", f"The file {data.name}"
    if data.checksum:
        yield "Its SHA-256", data.checksum


def scope(context: Context) -> Iterator[tuple[str, str]]:
    """What was measured, and against what."""
    data, spec = context.data, context.data.spec
    yield from source(context)
    if data.has_decisions:
        yield "Decision", meaning(spec.decision)
    if spec.outcome:
        days = spec.matures_after.total_seconds() / 86_400
        yield "Outcome", meaning(spec.outcome) + f"; due after {days:g} days" * bool(days)
    if spec.terms:
        yield (
            "Terms",
            ", ".join(name + f" ({own.unit})" * bool(own.unit) for name, own in spec.terms.items()),
        )
    if spec.decision.final:
        yield "Final decision", spec.decision.final
    if spec.controls:
        yield "Controls", ", ".join(spec.controls)
    if spec.facets:
        yield "References", "; ".join(f"{f}: {group}" for f, group in data.references.items())
        limits = (f"{code} {limit_words(own)}" for code, own in data.limits.items())
        yield "Limits", "; ".join(limits) or "None"


def _provenance(context: Context) -> Iterator[tuple[str, str]]:
    data, spec, past = context.data, context.data.spec, context.data.history
    if past is None:
        definitions = {
            "extraction": spec_definition(spec),
            "policy": judging_definition(spec, data.policy),
        }
    else:
        window = past.stored.definitions["window"].document
        yield "Window", window.get("every") or wording.counted(window["rows"], "row")
        if past.baseline:
            yield "Drift baseline", past.baseline
        yield "False alarms allowed", f"{data.policy.false_alarms_per_year:g} a year"
        learned = past.stored.scan.noise == "learned"
        yield "Noise in alerts", "Learned from earlier windows" if learned else "Sampling only"
        yield (
            "Last scan used",
            f"number {past.stored.scan.number}, at {past.stored.scan.clock:%Y-%m-%d %H:%M} UTC",
        )
        definitions = past.stored.definitions
    for part, definition in definitions.items():
        yield f"{part.capitalize()} fingerprint", definition.fingerprint
    scanned = (
        f"; scanned by {past.stored.scan.version}"
        if past and past.stored.scan.version != VERSION
        else ""
    )
    yield "Version", f"biasmon {VERSION}{scanned}"


def period_flags(past: ReportPeriod) -> list[str]:
    words = []
    for option, edge in zip(("--from", "--to"), past.asked, strict=True):
        words += [option, edge.isoformat()] if edge else []
    return [*words, "--as-of", past.as_of.astimezone(UTC).isoformat()]


def report_command(context: Context, past: ReportPeriod) -> str:
    data = context.data
    words = ["biasmon", "report", data.name, *period_flags(past)]
    words += ["--for", data.reader] if data.reader else []
    words += [word for name, text in data.stated.items() for word in ("--fact", f"{name}={text}")]
    return shlex.join([*words, "--min-cell", str(context.shown.min_cell), "-o", "report.html"])
