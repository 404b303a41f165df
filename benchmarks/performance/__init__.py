"""Speed and memory, as ratios within one run. docs/how-it-works/performance.md gives the method."""
