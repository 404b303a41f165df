"""How the figures were made, and how to make them again."""

import shlex
from collections.abc import Iterator
from datetime import UTC

from monitor.config.fingerprints import extraction_definition, policy_definition
from monitor.core import wording
from monitor.core.installation import VERSION
from monitor.core.settings import Selector
from monitor.core.values import Values
from monitor.metrics.catalogue import split_code
from monitor.metrics.spec import Decision
from monitor.outputs.report.data import History
from monitor.outputs.report.layout import Cell, Context, PageTable, Section, limit_words
from monitor.outputs.report.pooling import ordered_codes


def method(subject: Context) -> Section:
    material, past = subject.material, subject.material.history
    used = dict.fromkeys(split_code(code)[0] for code in ordered_codes(material))
    note = (
        "a is the reference, and d the group. Of a number, a rate is its mean; of categories, "
        "each is taken against the rest, and the furthest from parity is shown."
    )
    rows = [[Cell(f"{metric.name} ({metric.code})"), Cell(metric.formula)] for metric in used]
    content = {
        "facts": dict(_facts(subject)),
        "formulas": PageTable("Formulas", ("Metric", "Formula"), rows, [note], text_columns=2),
        "compares": bool(material.monitor.facets),
        "min_cell": material.settings.min_cell,
        "command": past and _command(subject, past),
    }
    return Section("method", "Method and provenance", content)


def _selector(selector: Selector) -> str:
    return ", ".join(selector.members) if isinstance(selector, Values) else str(selector)


def _meaning(section: Decision) -> str:
    said = [section.column]
    for name in ("favorable", "unfavorable"):
        if selector := getattr(section, name):
            said.append(f"{name}: {_selector(selector)}")
    if section.type != "binary":
        said.append(
            f"{section.type}{f', where {section.adverse} is worse' * bool(section.adverse)}"
        )
    return "; ".join(said)


def _facts(subject: Context) -> Iterator[tuple[str, str]]:
    material, monitor, past = subject.material, subject.material.monitor, subject.material.history
    if past:
        yield "Source", past.definitions["extraction"][1]["source"].get("table", "a query or files")
    if material.has_decisions:
        yield "Decision", _meaning(monitor.decision)
    if monitor.outcome:
        days = monitor.matures_after.total_seconds() / 86_400
        yield "Outcome", _meaning(monitor.outcome) + f"; due after {days:g} days" * bool(days)
    if monitor.facets:
        yield "References", "; ".join(f"{f}: {group}" for f, group in material.references.items())
        limits = (f"{code} {limit_words(own)}" for code, own in monitor.limits.items())
        yield "Limits", "; ".join(limits) or "None"
    if past is None:
        fingerprints = {
            "extraction": extraction_definition(monitor).fingerprint,
            "policy": policy_definition(monitor).fingerprint,
        }
    else:
        window = past.definitions["window"][1]
        yield "Window", window.get("every") or wording.counted(window["rows"], "row")
        if past.baseline:
            yield "Drift baseline", past.baseline
        yield "False alarms allowed", f"{monitor.alerts.false_alarms_per_year:g} a year"
        yield (
            "Last scan used",
            f"number {past.scan.number}, at {past.scan.clock:%Y-%m-%d %H:%M} UTC",
        )
        fingerprints = {part: own[0] for part, own in past.definitions.items()}
    for part, fingerprint in fingerprints.items():
        yield f"{part.capitalize()} fingerprint", fingerprint
    scanned = f"; scanned by {past.scan.version}" if past and past.scan.version != VERSION else ""
    yield "Version", f"biasmon {VERSION}{scanned}"


def _command(subject: Context, past: History) -> str:
    words = ["biasmon", "report", subject.material.name]
    for option, edge in zip(("--from", "--to"), past.asked, strict=True):
        words += [option, edge.isoformat()] if edge else []
    words += ["--as-of", past.as_of.astimezone(UTC).isoformat()]
    return shlex.join([*words, "--min-cell", str(subject.shown.min_cell), "-o", "report.html"])
