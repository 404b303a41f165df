"""Upper bounds, set above real use, that turn a mistake into a quick refusal."""

GROUPS_PER_FACET = 250
GROUPS_PER_INTERSECTION = 2_000
VALUES_PER_DIMENSION = 1_000  # strata, and each segment
CELLS_PER_WINDOW = 200_000
WINDOWS_PER_SCAN = 20_000
CELL_BYTES = 1_000_000
LINE_CHARACTERS = 16_000_000  # of a delimited file
CONFIG_BYTES = 2_000_000
CONFIG_VALUES = 500_000  # after YAML aliases are expanded
CONFIG_DEPTH = 30
FACETS_PER_MONITOR = 12
SEGMENTS_PER_MONITOR = 12
TERMS_PER_MONITOR = 4
CONTROLS_PER_MONITOR = 40
LABELS_PER_DECISION = 50
REASONS_PER_SCAN = 200
INFERRED_GROUPS = 12
COUNT_A_ROW = 10**12

TOO_LONG = f"a cell is longer than the limit of {CELL_BYTES:,} bytes. Shorten or remove it"
