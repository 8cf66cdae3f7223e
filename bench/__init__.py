"""Benchmarks. Run one with `python -m bench.NAME`; SENTIFAST_DATA names the folder of real data."""
