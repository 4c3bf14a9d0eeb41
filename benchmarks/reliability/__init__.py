"""Trials of a real server on loopback: `python -m benchmarks.reliability.NAME`. They need Linux."""
