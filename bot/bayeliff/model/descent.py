"""Limited-memory BFGS for a convex cost.

SciPy has one, but importing it would take a third of the bot's memory, and its sums go through
BLAS, whose rounding varies with the number of threads. Undo has to restore counts bit for bit.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bayeliff.model.incidence import Vector

Cost: TypeAlias = Callable[[Vector], tuple[float, Vector]]  # the cost at a point, and its slope

MOST_STEPS = 30
STEPS_REMEMBERED = 4
MOST_SHORTENINGS = 10
SHORTENING = 0.3
# A step must gain this share of what the slope promises (Armijo's rule).
ENOUGH_GAIN = 1e-4
SETTLED = 1e-6


class _Step(NamedTuple):
    move: Vector
    turn: Vector  # the change in slope
    curvature: float


def dot(first: Vector, second: Vector) -> float:
    return float(np.einsum("i,i", first, second))


def minimise(cost: Cost, curvatures: Vector) -> Vector:
    """Descend from zero. `curvatures` is a rough diagonal of the cost's second derivative."""
    point = np.zeros(len(curvatures))
    value, slope = cost(point)
    history: deque[_Step] = deque(maxlen=STEPS_REMEMBERED)
    for _ in range(MOST_STEPS):
        move = _direction(slope, curvatures, history)
        if -dot(move, slope) < SETTLED or not (found := _search(cost, point, move, value, slope)):
            break
        move, value, new_slope = found
        turn = new_slope - slope
        history.append(_Step(move, turn, dot(move, turn)))
        point, slope = point + move, new_slope
    return point


def _direction(slope: Vector, curvatures: Vector, history: Sequence[_Step]) -> Vector:
    """The two-loop recursion, which applies the remembered curvature to the slope."""
    move, shares = -slope, []
    for step in reversed(history):
        shares.append(dot(step.move, move) / step.curvature)
        move -= shares[-1] * step.turn
    move /= curvatures
    if history:
        move *= history[-1].curvature / dot(history[-1].turn, history[-1].turn / curvatures)
    for step, share in zip(history, reversed(shares), strict=True):
        move += (share - dot(step.turn, move) / step.curvature) * step.move
    return move


def _search(
    cost: Cost, point: Vector, move: Vector, value: float, slope: Vector
) -> tuple[Vector, float, Vector] | None:
    """Shorten the move until it lowers the cost. Returns it, with the cost and slope there."""
    for _ in range(MOST_SHORTENINGS):
        new_value, new_slope = cost(point + move)
        if new_value <= value + ENOUGH_GAIN * dot(move, slope):
            return move, new_value, new_slope
        move = move * SHORTENING
    return None
