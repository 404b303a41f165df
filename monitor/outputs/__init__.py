"""What leaves biasmon: gauges, pages and files. History comes from the store's read model."""
