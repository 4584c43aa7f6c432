"""Counts that tell insults, hate, threats and sexual harassment apart."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from scipy import sparse
from scipy.special import softmax

from bayeliff.model.kinds import ABUSES, kind_features
from bayeliff.text import features
from scripts.starter import augment
from scripts.starter.matrix import Numbers, table
from scripts.starter.rows import Message

# What a listed word is when nothing else says otherwise. An unlisted one was taught by a server.
KIND_OF_CLASS = dict.fromkeys(
    ("", "beast", "begone", "filth", "insult", "jibe", "stupid", "swear", "vile"), "insult"
) | {"slur": "hate", "body": "sexual", "harm": "threat"}
PLANTED_WEIGHT = 0.5
ROUNDS, STEP = 150, 0.05
LEAST_COUNT = 0.2

KindCounts = dict[str, list[float]]


def count_kinds(
    messages: Sequence[Message], calm: Sequence[Message], english: KindCounts
) -> KindCounts:
    """By surprise, as for the other sums, on top of what English knows of the classes."""
    labelled = [each for each in messages if each.row.kind in ABUSES]
    labelled += list(_with_an_insult(labelled))
    for name, kind in KIND_OF_CLASS.items():
        planted = (each.message for each in augment.planted(calm, [name], PLANTED_WEIGHT))
        labelled += [each._replace(row=each.row._replace(kind=kind)) for each in planted]
    numbers: Numbers[str] = Numbers()
    held = table([numbers[name] for name in _names(message)] for message in labelled)
    truth = np.array([np.equal(ABUSES, row.kind) * row.weight for *_, row in labelled])
    given = np.array(
        [english.get(name, [0.0] * 4) if "[" in name else [0.0] * 4 for name in numbers]
    )
    counts = _settle(held, truth, given)
    return {
        name: row
        for name, row in zip(numbers, counts.tolist(), strict=True)
        if max(row) >= LEAST_COUNT
    }


def _with_an_insult(messages: Sequence[Message]) -> Iterator[Message]:
    """Name-calling beside a threat, a slur or an advance does not make it any less one."""
    random = Random(0)
    insults = [each for each in messages if each.row.kind == "insult" and len(each.words) <= 6]
    for words, classes, shapes, row in messages if insults else ():
        if row.kind != "insult" and random.random() < 0.5:
            other = random.choice(insults)
            yield Message(words[:-1] + other.words, classes[:-1] + other.classes, shapes, row)


def _names(message: Message) -> list[str]:
    names = [
        features.spelling(*pair)[0] for pair in zip(message.words, message.classes, strict=True)
    ]
    return sorted(
        name for name in kind_features(names, message.classes) if augment.UNSPELT not in name
    )


def _settle(held: sparse.csr_array, truth: np.ndarray, given: np.ndarray) -> np.ndarray:
    logs = np.log1p(given)
    for _ in range(ROUNDS):
        surprise = truth * (1 - softmax(held @ logs, axis=1))
        logs += STEP * (np.log1p(given + held.T @ surprise) - logs)
    counts: np.ndarray = np.expm1(logs)
    return counts
