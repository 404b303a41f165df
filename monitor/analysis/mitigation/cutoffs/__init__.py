"""What other cutoffs would do to logged scores. It needs only the base install."""
