"""A new user's first steps: the demo, a drafted configuration, and its check."""
