"""Questions about a table or a stored period. Each feature is one package."""
