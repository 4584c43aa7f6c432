import numpy as np
import pytest
from sklearn import metrics

from bayeliff.evaluation import catch_at, rates, roc_auc


def test_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.random(500) < 0.3
    scores = (labels * 0.3 + random.random(500)).round(1)  # Rounding makes ties.
    counts = rates(scores > 0.7, labels)
    assert roc_auc(scores, labels) == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert counts.precision == pytest.approx(metrics.precision_score(labels, scores > 0.7))
    assert counts.recall == pytest.approx(metrics.recall_score(labels, scores > 0.7))
    assert counts.alarm_rate == pytest.approx(np.mean(scores[~labels] > 0.7))


@pytest.mark.parametrize(("rate", "caught"), [(0, 0.25), (0.1, 0.5), (0.5, 0.75)])
def test_catch_counts_abuse_strictly_above_the_fine_quantile(rate, caught):
    assert catch_at([50, 90, 95, 101], range(101), rate) == caught


def test_one_class_alone_leaves_measures_undefined():
    counts = rates([False], [False])
    assert (counts.precision, counts.recall) == (None, None)
    with pytest.raises(ValueError, match="both"):
        roc_auc([0.5], [False])
