"""Whose words these are: hard words about oneself, or ones that were said to the sender.

The model scores words, and these look like abuse to it. A wrong guess here costs little, since it
only keeps the sender from being punished unasked.
"""

import re
from collections.abc import Collection, Sequence

from bayeliff.model import Classifier
from bayeliff.review.evidence import drivers_of
from bayeliff.store.cases import NO_MESSAGE, Case, Trait

# The starter's word classes.
_SPEAKER = {"self", "am", "me"}
_ADDRESSEE = {"you", "your", "yourself"}
_PEOPLE = _SPEAKER | _ADDRESSEE | {"they", "group"}
_AIMED_VERBS = {"harm", "hate"}
_NO_ABUSE = _PEOPLE | {"", "will", "should", "wish"}

# As in "got this in my dms: ...".
_INTRODUCTION = re.compile(r"\w ?:\s")


def with_voice(case: Case) -> Case:
    """Someone who turns on themselves in distress gets a distress card, not an accusation."""
    starts = {driver.start for driver in drivers_of(case)}
    if not starts or case.traits & NO_MESSAGE:
        return case
    reader, traits = Classifier.starter(), case.traits
    words, classes = reader.words(case.text), reader.classes(case.text)
    if _is_retold(case, classes, max(starts)):
        traits |= Trait.RETOLD
    drivers = {at for at, word in enumerate(words) if word.start in starts}
    # A scammer's "I" and a harasser's "me" are no confession.
    speaker = {"scam": set(), "sexual": {"self", "am"}}.get(case.kind or "", _SPEAKER)
    if _is_about(speaker, classes, drivers):
        traits |= Trait.ABOUT_SELF
    despairing = traits & Trait.DISTRESS and traits & Trait.ABOUT_SELF
    return case._replace(traits=traits, kind="distress" if despairing else case.kind)


def _is_retold(case: Case, classes: Sequence[str], last_driver: int) -> bool:
    if case.kind == "scam":  # "claim it here:" is the scam itself, and "he sent me" a warning
        return "report" in classes and not {"me", "they"}.isdisjoint(classes)
    # As in "she was like, you are ..." or "he keeps sending me ...".
    after_them = classes[classes.index("they") :] if "they" in classes else []
    return (
        "report" in classes
        or not (_ADDRESSEE | {"me"}).isdisjoint(after_them)
        or _INTRODUCTION.search(case.text, 0, last_driver) is not None
    )


def _is_about(speaker: Collection[str], classes: Sequence[str], drivers: set[int]) -> bool:
    """Whether a driving word follows the speaker, with nobody else named in between."""
    upcoming = [name in speaker for name in reversed(classes) if name in _PEOPLE]
    if not upcoming:
        return False
    hard = {at for at in drivers if classes[at] not in _NO_ABUSE} or drivers
    on_self = upcoming[-1]  # words before any pronoun belong to the first
    for at, name in enumerate(classes):
        if name in _PEOPLE:
            on_self = upcoming.pop()
        elif name in _AIMED_VERBS and upcoming and not upcoming[-1]:
            on_self = False  # as in "I will kill you"
        elif at in hard and on_self:
            return True
    return False
