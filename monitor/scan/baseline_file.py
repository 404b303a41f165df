"""A baseline in a file, counted under a monitor's definitions."""

from collections.abc import Mapping

from monitor.config import Monitor
from monitor.config.source import Source
from monitor.core.cube import Cube
from monitor.core.values import find_column
from monitor.sources.files.log import open_tables
from monitor.sources.files.snapshot import count_table
from monitor.sources.plan import LOG
from monitor.sources.sampling import read_samples


def read_baseline_file(monitor: Monitor, path: str, references: Mapping[str, str]) -> Cube:
    """The file needs the decision and facet columns. The others count if it has them."""
    source = Source(path=path, time=monitor.decision.column)
    bare = monitor.model_copy(update={"source": source, "attributes": None, "outcome": None})
    table = open_tables(bare)[LOG]

    def present(column: str | None) -> str | None:
        return column if column and find_column(column, table.columns) else None

    outcome = monitor.outcome if monitor.outcome and present(monitor.outcome.column) else None
    unjoined = dict.fromkeys(("table", "query", "path"))
    flat = bare.model_copy(
        update={
            "outcome": outcome.model_copy(update=unjoined) if outcome else None,
            "facets": {
                name: facet.model_copy(update={"counterfactual": present(facet.counterfactual)})
                for name, facet in monitor.facets.items()
            },
            "strata": present(monitor.strata),
            "score": present(monitor.score),
            "terms": {name: t for name, t in monitor.terms.items() if present(t.column or name)},
            "segments": tuple(filter(present, monitor.segments)),
            "features": monitor.features if all(map(present, monitor.features)) else (),
            "metrics": (),
        }
    )
    counted = count_table(flat, table)
    if not flat.features:
        return counted.cube
    sampled = read_samples(counted.snapshot, [counted.window], [counted.cube.rows], references)
    return sum((Cube(sums=found.sums) for _, found in sampled), counted.cube)
