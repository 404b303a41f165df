"""Features that stand in for a protected attribute."""
