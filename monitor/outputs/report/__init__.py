"""Self-contained HTML pages: of a monitor's history, an audit or a mitigation."""
