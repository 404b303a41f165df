"""The scan: work out what is due from the store, read it, judge it, and record it."""

from monitor.scan.run import Restatement, Summary, scan_monitor

__all__ = ["Restatement", "Summary", "scan_monitor"]
