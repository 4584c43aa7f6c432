"""Driving the real program, for the benchmarks and the tests alike."""
