"""Flag likely abuse with naive Bayes, and learn from moderators."""

from bayeliff.model import Classifier, Evidence, Result

__all__ = ["Classifier", "Evidence", "Result"]
