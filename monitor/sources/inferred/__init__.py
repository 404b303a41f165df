"""Facets that were never recorded, as each row's probability of being in each group."""
