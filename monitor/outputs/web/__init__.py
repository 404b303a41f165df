"""What `run` and `serve` answer: the gauges, the console and the API, all from the store."""
