"""`monitors.yml`: read strictly, validated, and fingerprinted."""

from monitor.config.load import load_config
from monitor.config.monitor import BrokenMonitor, Config, Monitor

__all__ = ["BrokenMonitor", "Config", "Monitor", "load_config"]
