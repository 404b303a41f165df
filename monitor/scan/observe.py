"""Reading due windows from a snapshot, into observations held in memory."""

from collections.abc import Callable, Mapping, Sequence

from monitor.config import Monitor
from monitor.core.cube import UNDIVIDED, Cube
from monitor.core.results import encode_pairs
from monitor.core.windows import Window
from monitor.metrics.compare import largest_groups, references_for
from monitor.metrics.samples import analyse_sample
from monitor.sources.counting import CubeReader
from monitor.sources.sampling import read_samples
from monitor.sources.snapshot import Snapshot
from monitor.sources.verify import verify_values
from monitor.store.windows import Observation

Progress = Callable[[str, int, int], None]  # a stage's name, its windows done, and their total


def observe(
    monitor: Monitor,
    snapshot: Snapshot,
    windows: Sequence[Window],
    defaults: Mapping[str, str],
    progress: Progress,
    *,
    verify: bool,
) -> tuple[list[Observation], dict[str, str]]:
    """The windows as they are now, and the default references, with any that these rows fix."""
    reader = CubeReader(snapshot.plan)
    encoded, sizes, pooled = [], [], Cube()
    progress("Counting", 0, len(windows))
    for cube in reader.read(snapshot, windows, lambda n: progress("Counting", n, len(windows))):
        encoded.append(cube.encode())
        sizes.append(cube.rows)
        plain = {key: cells for key, cells in cube.margins.items() if key[1] == UNDIVIDED}
        pooled += Cube(cube.total, plain)
    progress("Counting", len(windows), len(windows))
    if verify:
        verify_values(reader, pooled, strict=False)
    defaults = largest_groups(monitor, pooled) | dict(defaults)
    pairs = [encode_pairs({})] * len(windows)
    references = references_for(monitor, defaults)
    for index, sample in read_samples(snapshot, windows, sizes):
        pairings, flips = analyse_sample(monitor, sample, references, monitor.codes_from_features)
        pairs[index] = encode_pairs(pairings)
        if flips.sums:
            encoded[index] = (Cube.decode(encoded[index]) + flips).encode()
        progress("Pairing", index + 1, len(windows))
    progress("Pairing", len(windows), len(windows))
    discoveries: list[str | None] = [None] * len(windows)
    if monitor.discover:
        from monitor.analysis.discovery.rows import (
            search_windows,  # which loads scipy.stats  # which loads scipy.stats
        )

        for index, text in search_windows(snapshot, windows, sizes):
            discoveries[index] = text
            progress("Discovering", index + 1, len(windows))
        progress("Discovering", len(windows), len(windows))
    seen = zip(windows, encoded, pairs, discoveries, strict=True)
    return [Observation(*parts) for parts in seen], defaults
