"""A monitor's files, opened."""

from collections.abc import Mapping, Sequence

from monitor.config import Monitor
from monitor.config.source import FileFormat
from monitor.metrics.spec import Spec
from monitor.sources.files.formats import ReadOptions, Table, open_table
from monitor.sources.plan import side_tables


def open_relation(monitor: Monitor, relation: str, headers: Mapping[str, Sequence[str]]) -> Table:
    """The log, or a side file."""
    settings = monitor.source.model_dump(include={*FileFormat.model_fields, "timezone"})
    options = ReadOptions(place="source.", date_timezone=monitor.zone.key, **settings)
    keys = [n for side in side_tables(monitor).values() for pair in side.join.items() for n in pair]
    expected = [monitor.source.time, *expected_columns(monitor), *keys]
    path = monitor.file(getattr(monitor, relation).path)
    return open_table(path, options, expected=expected, is_log=True, headers=headers)


def expected_columns(spec: Spec) -> list[str]:
    """Names that help to find a header under a title."""
    facets = [
        column
        for name, facet in spec.facets.items()
        for column in facet.inputs.values() or [facet.born or facet.column or name]
    ]
    return [spec.decision.column, *facets, *([spec.outcome.column] if spec.outcome else [])]
