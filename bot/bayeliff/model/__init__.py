"""Naive Bayes over stored counts: scoring and learning."""

from bayeliff.model.classifier import Classifier
from bayeliff.model.result import Evidence, Result

__all__ = ["Classifier", "Evidence", "Result"]
