"""Finding groups of rows whose rate differs from the rest's, with no protected attribute."""
