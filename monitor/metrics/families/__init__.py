"""The metrics. Each module has a family's formulas, and ends with their rows of the catalogue."""
