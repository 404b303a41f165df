"""Where the checkout is."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Public data that is not part of the project. Tests that read it skip where there is no copy.
GERMAN_CREDIT = ROOT.parent / "shared" / "data" / "german.data"
