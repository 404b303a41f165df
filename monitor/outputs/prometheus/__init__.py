"""Prometheus gauges, read from the store at each scrape."""
