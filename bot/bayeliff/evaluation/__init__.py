"""Measuring a model: metrics, cross-validation and comparison."""
