"""Each row's probabilities of race, from its surname and place and the Census Bureau's tables."""

from monitor.sources.inferred.census.loading import load_tables
from monitor.sources.inferred.census.posterior import infer_races

__all__ = ["infer_races", "load_tables"]
