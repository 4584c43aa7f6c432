"""What the classifier says about one message."""

from dataclasses import dataclass
from typing import NamedTuple


class Evidence(NamedTuple):
    word: str
    start: int
    end: int
    weight: float


@dataclass
class Result:
    probability: float
    log_odds: float
    flagged: bool
    key: str
    evidence: list[Evidence]
    prior: float
    span: tuple[int, int]
