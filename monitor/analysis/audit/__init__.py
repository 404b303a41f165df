"""One table as one window, with no configuration file and no store."""
