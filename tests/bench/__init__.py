"""The benchmarks. Each module topic_NAME.py has a function `measure(bench)` that yields rows."""
