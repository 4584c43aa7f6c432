"""One language's counts: for abuse, scams and distress, and for the four kinds of abuse."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayeliff.model.cues import cue, cue_scale
from bayeliff.model.kinds import ABUSES
from bayeliff.model.weights import SHARED_TYPES, Topic
from bayeliff.text import features
from bayeliff.text.classes import OFFENSIVE, WOUNDING
from scripts.starter import augment
from scripts.starter.fitting import Fit, Fitter
from scripts.starter.kinds import KindCounts, count_kinds
from scripts.starter.rows import ABUSIVE, FINE, Example, Message
from scripts.starter.written import CORE_MARGIN

# Words in a run. Where a word is one character, a run needs more of them.
LONGEST: dict[Topic, int] = {"abuse": 10, "scam": 30, "distress": 14}
LONGEST_IN_CHARACTERS = 30
LONGEST_OTHER = 20  # with few examples to learn phrases from, weak signs must add up
MOST_ENGLISH, MOST_OTHER = 120_000, 20_000  # features of abuse; the other topics get a tenth
MISLABELLED_IF_WOUNDING, MISLABELLED_IF_OFFENSIVE = 0.35, 0.7  # the chance of abuse
PADDED_COPIES = 2
ENGLISH_PLANTING = 0.3
MOST_BACKGROUND = 30_000  # public rows that show what is neither a scam nor distress
# For speed, a sum is skipped when the cues are weaker than in this share of its examples.
SKIPPED_SHARE = 0.02


class Sum(NamedTuple):
    fit: Fit
    longest: int
    cue: float = 0.0


class Counted(NamedTuple):
    sums: dict[Topic, Sum]
    kinds: KindCounts


def count(messages: Sequence[Message], english: Counted | None) -> Counted:
    """A language other than English starts from what `english` knows of classes and shapes."""
    calm = [each for each in messages if each.row.kind == FINE and not each.row.excess]
    calm = [each for each in calm if augment.CHANCES.keys().isdisjoint(each.classes)]
    sums: dict[Topic, Sum] = {
        "abuse": _abuse(messages, calm, english),
        "scam": _other_topic("scam", messages, english),
        "distress": _other_topic("distress", messages, english),
    }
    return Counted(sums, count_kinds(messages, calm, english.kinds if english else {}))


def _fitter(
    topic: Topic, examples: Sequence[Example], english: Counted | None
) -> tuple[Fitter, int]:
    weights = english.sums[topic].fit.weights() if english else {}
    given = {key: weight for key, weight in weights.items() if key[0] in SHARED_TYPES}
    words = [word for example in examples[:500] for word in example.message.words if word]
    in_characters = sum(map(len, words)) < 2 * len(words)
    longest = (
        LONGEST_IN_CHARACTERS
        if in_characters
        else max(LONGEST[topic], LONGEST_OTHER * bool(english))
    )
    return Fitter(examples, longest, given, shapes=topic == "scam"), longest


def _abuse(messages: Sequence[Message], calm: Sequence[Message], english: Counted | None) -> Sum:
    """Distress counts as fine: it is no accusation."""
    examples = [
        Example(message, float(message.row.kind in (*ABUSES, ABUSIVE)))
        for message in messages
        if message.row.kind != "scam"
    ]
    core = [each for each in examples if each.target and each.message.row.excess <= -CORE_MARGIN]
    examples += augment.padded(core * PADDED_COPIES, calm)
    if english:
        examples += augment.planted(calm, list(augment.CHANCES))
    else:  # its corpora know the classes already
        examples += augment.planted(calm, sorted(WOUNDING), ENGLISH_PLANTING)
    fitter, longest = _fitter("abuse", examples, english)
    fitter.settle()
    # A public row that is called fine, holds an offensive word and scores as abuse is mislabelled.
    for at in np.flatnonzero(fitter.chances > MISLABELLED_IF_WOUNDING):
        message, target = examples[at]
        telling = OFFENSIVE if fitter.chances[at] > MISLABELLED_IF_OFFENSIVE else WOUNDING
        if not target and not message.row.written and not telling.isdisjoint(message.classes):
            fitter.trust[at] = 0
    return Sum(fitter.finish(MOST_OTHER if english else MOST_ENGLISH), longest)


def _other_topic(topic: Topic, messages: Sequence[Message], english: Counted | None) -> Sum:
    own = [each for each in messages if each.row.written or each.row.kind == topic]
    public = [each for each in messages if not each.row.written and each.row.kind != topic]
    background = public[:: 1 + len(public) // (MOST_BACKGROUND // (3 if english else 1))]
    plain = [each._replace(row=each.row._replace(excess=0.0, weight=2.0)) for each in background]
    others = [each for each in (*own, *plain) if each.row.kind != topic]
    examples = [Example(each, 1.0) for each in own if each.row.kind == topic]
    examples += [
        Example(each, 0.0) for each in (augment.with_shapes(others) if english else others)
    ]
    fitter, longest = _fitter(topic, examples, english)
    fitter.settle()
    fit = fitter.finish((MOST_OTHER if english else MOST_ENGLISH) // 10)
    weights = fit.weights()
    cues = [_cue(each, weights) for each in own if each.row.kind == topic and not each.shapes]
    return Sum(fit, longest, float(np.quantile(cues, SKIPPED_SHARE)) if cues else 0.0)


def _cue(message: Message, weights: Mapping[features.Feature, float]) -> float:
    words = (
        features.of_word(*pair)[0] for pair in zip(message.words, message.classes, strict=True)
    )
    total = sum(cue(weights.get(word, 0.0)) for word in words if word[1])
    return total / cue_scale(len(message.words))
