"""Count by surprise: a message adds to its class only as much as the model gets it wrong.

The weights are the log ratios of those counts, and the surprise depends on the weights. Fitting
finds the point at which the two agree, by small steps with momentum.
"""

from array import array
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import compress, pairwise
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from bayeliff.model.bayes import PENALTIES
from scripts.starter.features import LEAST_USES, WRITTEN_USES, Feature, Vocabulary
from scripts.starter.written import Example

# How much a feature of each type counts. A word has a dozen n-grams that all say the same thing,
# and naive Bayes would take them for a dozen witnesses.
EMPHASES = {
    "word": 0.9,
    "gram": 0.3,
    "pair": 1.3,
    "class": 1.8,
    "meeting": 0.75,
    "skip": 0.75,
    "run": 0.9,
}
PART_SHARES = (1.0, 1.0, 0.5, 0.5)  # a token has its row, its context, and half of each pair
MASS = 0.3  # what a wholly surprising message of weight 1 adds to a count
ROUNDS, STEP, MOMENTUM = 18, 0.065, 0.8
# Runs within about this many log-odds of a message's highest share its surprise, which keeps the
# fit from flipping between them.
SHARING = 0.5
# Of the messages that surprise this little, one in a few stands for the rest.
EASY, EASY_ONE_IN = 0.015, 4
# A feature that moves scores less than this, by its weight and its counts, is not worth its memory.
LEAST_EFFECT = 0.008

Vector = NDArray[np.float32]


class Case(NamedTuple):
    cells: "array[int]"
    target: float  # the probability that it should get
    example: Example


class Fit(NamedTuple):
    counts: dict[Feature, tuple[float, float]]  # in the topic, and outside it
    prior: float

    def weights(self) -> dict[Feature, float]:
        """The added one is Laplace's smoothing."""
        return {
            feature: EMPHASES[feature[0]] * log((inside + 1) / (outside + 1))
            for feature, (inside, outside) in self.counts.items()
        }


class Fitter:
    """`given` are weights that there are before any counting. With no decay, it is a plain sum.

    Features of the `uncounted` types get no more than that.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        vocabulary: Vocabulary,
        decay: float | None,
        given: Mapping[Feature, float],
        uncounted: Container[str] = (),
    ) -> None:
        self._decay = decay
        self._targets = np.array([case.target for case in cases], np.float32)
        self.trust = np.array([case.example.weight for case in cases], np.float32)
        self._lengths = np.array([len(case.cells) // len(PART_SHARES) for case in cases])
        penalties = np.array(PENALTIES)[self._lengths.clip(max=len(PENALTIES) - 1)]
        self._offsets = np.array([case.example.excess for case in cases]) - penalties
        cells = np.frombuffer(b"".join([case.cells for case in cases]), np.int32)
        parts = np.flatnonzero(np.bincount(cells))
        numbers: dict[Feature, int] = {}
        self._table = _incidence(
            [numbers.setdefault(f, len(numbers)) for f in vocabulary.features(vocabulary.parts[p])]
            for p in parts
        )
        self.features = list(numbers)
        self._parts = np.searchsorted(parts, cells).astype(np.int32).reshape(-1, len(PART_SHARES))
        self._lay_out()
        self._given = np.array([given.get(key, 0.0) for key in numbers], np.float32)
        self._emphases = np.array([EMPHASES[kind] for kind, _ in numbers], np.float32)
        self._ratios, self._prior = np.zeros_like(self._given), -3.0
        self.chances = self._targets
        says = np.array([WRITTEN_USES if case.example.written else 1 for case in cases], np.float32)
        uses = self._table.T @ (self._cells.T @ says[self._owners])
        least = np.array([LEAST_USES[kind] for kind, _ in numbers])
        self._emphases *= np.array([kind not in uncounted for kind, _ in numbers]) & (uses >= least)
        self._keep_features((self._emphases > 0) | (self._given != 0))

    def _lay_out(self) -> None:
        """Every message's first token, then every second one, and so on, longest message first."""
        order = np.argsort(-self._lengths, kind="stable")
        starts = np.cumsum(self._lengths) - self._lengths
        sizes = np.bincount(self._lengths)[:0:-1].cumsum()[::-1]
        self._owners = np.concatenate([order[:size] for size in sizes])
        parts = self._parts[starts[self._owners] + np.repeat(np.arange(len(sizes)), sizes)]
        shares = np.tile(np.array(PART_SHARES, np.float32), len(parts))
        ends = np.arange(0, parts.size + 1, len(PART_SHARES), dtype=np.int32)
        shape = len(parts), self._table.shape[0]
        self._cells = sparse.csr_array((shares, parts.ravel(), ends), shape)
        # Each position's cells, and the same messages' cells at the position before.
        self._steps = [
            (slice(start, start + size), slice(before, before + size))
            for (before, start), size in zip(
                pairwise(sizes.cumsum() - sizes), sizes[1:], strict=True
            )
        ]

    def _keep_features(self, kept: NDArray[np.bool_]) -> None:
        self._table = self._table[:, np.flatnonzero(kept)]
        self.features = [self.features[at] for at in np.flatnonzero(kept)]
        self._ratios, self._given = self._ratios[kept], self._given[kept]
        self._emphases = self._emphases[kept]

    def settle(self, step: float = STEP) -> Vector:
        """Returns each feature's two counts, averaged over the later rounds."""
        velocity, averaged = np.zeros_like(self._ratios), []
        for _ in range(ROUNDS):
            ahead = self._ratios + MOMENTUM * velocity
            counts = self._counts(ahead)
            velocity = MOMENTUM * velocity + step * (np.log1p(counts) @ [1, -1] - ahead)
            self._ratios += velocity
            averaged.append(counts)
        mean: Vector = np.mean(averaged[ROUNDS // 3 :], axis=0)
        return mean

    def finish(self, most_features: int) -> Fit:
        self._thin_easy_messages()
        counts = self.settle()
        effect = np.abs(self._ratios) * self._emphases * np.sqrt(counts.sum(axis=1))
        least = max(np.sort(effect)[-most_features:][0], LEAST_EFFECT)
        self._keep_features((effect >= least) | (self._given != 0))
        self.settle()
        return self._fit(self.settle(STEP / 3))

    def plain(self) -> Fit:
        """For comparison: every use counts alike, as in the textbook, and the totals are evened."""
        shares = np.stack([self._targets, 1 - self._targets], axis=1) * self.trust[:, None]
        counts = self._table.T @ (self._cells.T @ shares[self._owners])
        self._prior = 0.0
        return self._fit(counts * counts.sum(axis=0).min() / counts.sum(axis=0))

    def _fit(self, counts: Vector) -> Fit:
        pairs = map(tuple, counts.astype(float).round(2).tolist())
        counted = compress(zip(self.features, pairs, strict=True), self._emphases)
        return Fit(dict(counted), self._prior)

    def _thin_easy_messages(self) -> None:
        easy = np.abs(self._targets - self.chances) < EASY
        kept = (self.trust > 0) & (~easy | (np.arange(len(easy)) % EASY_ONE_IN == 0))
        self.trust = (self.trust * np.where(easy, EASY_ONE_IN, 1))[kept].astype(np.float32)
        self._parts = self._parts[np.repeat(kept, self._lengths)]
        self._targets, self._offsets = self._targets[kept], self._offsets[kept]
        self._lengths = self._lengths[kept]
        self._lay_out()

    def _counts(self, ratios: Vector) -> Vector:
        weights = (ratios * self._emphases + self._given).astype(np.float32)
        scores, blame = self.scores(weights)
        errors = MASS * self.trust * self._errors(scores + self._offsets)
        spread = blame * errors.astype(np.float32)[self._owners]
        sums = [self._table.T @ (self._cells.T @ each.clip(0)) for each in (spread, -spread)]
        return np.stack(sums, axis=1)

    def scores(self, weights: Vector) -> tuple[Vector, Vector]:
        """Each message's highest run, as in `bayes.add_up`, and each cell's share in it."""
        runs, owners = self._cells @ (self._table @ weights), self._owners
        if self._decay is None:
            return np.bincount(owners, runs).astype(np.float32), np.ones_like(runs)
        for cells, before in self._steps:
            runs[cells] += self._decay * runs[before].clip(0)
        highest = np.full(len(self._lengths), -np.inf, np.float32)
        np.maximum.at(highest, owners, runs)
        blame = np.exp((runs - highest[owners]).clip(-8) / SHARING)
        blame /= np.bincount(owners, blame).astype(np.float32)[owners]
        for cells, before in reversed(self._steps):
            blame[before] += self._decay * blame[cells] * (runs[before] > 0)
        return highest, blame

    def _errors(self, scores: Vector) -> Vector:
        """Newton's method moves the prior to where both classes are equally surprising."""
        for _ in range(3):
            self.chances = expit(scores + self._prior)
            errors: Vector = self._targets - self.chances
            slope = np.sum(self.trust * self.chances * (1 - self.chances)) + 1e-9
            self._prior += float(np.clip(np.sum(self.trust * errors) / slope, -1, 1))
        return errors


def _incidence(rows: Iterable[list[int]]) -> sparse.csr_array:
    columns, ends = array("i"), array("i", [0])
    for row in rows:
        columns.extend(row)
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends))
