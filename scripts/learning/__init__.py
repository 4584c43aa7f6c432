"""The trials behind benchmark_learning.py."""
