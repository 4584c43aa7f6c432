import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from bayeliff.model.descent import minimise


def test_it_finds_the_weights_that_scikit_learn_finds():
    chance = np.random.default_rng(0)
    rows = chance.normal(size=(200, 8)) * np.geomspace(0.1, 10, 8)
    signs = np.sign(rows.sum(axis=1) + chance.normal(size=200) * 10)

    def cost(weights):
        margins = signs * (rows @ weights)
        slope = weights - (signs * np.exp(-np.logaddexp(0, margins))) @ rows
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, slope

    expected = LogisticRegression(fit_intercept=False, tol=1e-10).fit(rows, signs).coef_[0]
    assert minimise(cost, 1 + (rows**2).sum(axis=0) / 10) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("guess", [1e-3, 2, 1e3])
@pytest.mark.parametrize("lowest", [0, 5])
def test_a_poor_guess_at_the_curvature_still_arrives(guess, lowest):
    found = minimise(lambda x: (((x - lowest) ** 2).sum(), 2 * (x - lowest)), np.full(2, guess))
    assert found == pytest.approx([lowest, lowest], abs=1e-3)
