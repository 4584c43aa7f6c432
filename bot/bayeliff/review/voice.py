"""Whose words these are: hard words about oneself, or ones that were said to the sender.

The model scores words, and these look like abuse to it. A wrong guess here costs little, since it
only keeps the sender from being punished unasked.
"""

import re
from collections.abc import Sequence

from bayeliff.model import Classifier
from bayeliff.review.evidence import drivers_of
from bayeliff.store.cases import NO_MESSAGE, Case, Trait

# The starter's word classes.
_SPEAKER = {"self", "me"}
_OTHERS = {"you", "your", "yourself", "they", "group"}
_AIMED_VERBS = {"harm", "hate"}

# As in "got this in my dms: ...".
_INTRODUCTION = re.compile(r"\w ?:\s")


def with_voice(case: Case) -> Case:
    """Someone who turns on themselves in distress gets a distress card, not an accusation."""
    drivers = {driver.start for driver in drivers_of(case)}
    if not drivers or case.traits & NO_MESSAGE:
        return case
    reader = Classifier.starter()
    drives = [word.start in drivers for word in reader.words(case.text)]
    words = list(zip(reader.classes(case.text), drives, strict=True))
    traits = case.traits
    if _about_self(words):
        traits |= Trait.ABOUT_SELF
    if any(name == "report" for name, _ in words) or _INTRODUCTION.search(
        case.text, 0, max(drivers)
    ):
        traits |= Trait.RETOLD
    despairing = traits & Trait.DISTRESS and traits & Trait.ABOUT_SELF
    return case._replace(traits=traits, kind="distress" if despairing else case.kind)


def _about_self(words: Sequence[tuple[str, bool]]) -> bool:
    """Whether a driving word follows "I" or "me" with nobody else named in between.

    Each word comes as its class, and whether it drove the score.
    """
    upcoming = [name in _SPEAKER for name, _ in reversed(words) if name in _SPEAKER | _OTHERS]
    if not upcoming:
        return False
    on_self = upcoming[-1]  # words before any pronoun belong to the first
    for name, drives in words:
        if name in _SPEAKER or name in _OTHERS:
            on_self = upcoming.pop()
        elif name in _AIMED_VERBS and upcoming and not upcoming[-1]:
            on_self = False  # as in "I will kill you"
        elif drives and on_self and name != "will":
            return True
    return False
