"""Innocent readings of a flagged text: a warning, a question, a denial, or a cry for help.

None of them keeps a card from the moderators, so an abuser gains little by imitating one.
"""

import re
from itertools import takewhile

from bayeliff.model import Classifier
from bayeliff.model.bayes import THRESHOLD
from bayeliff.scanning.phrases import blanked
from bayeliff.store.cases import NO_MESSAGE, Case, Trait
from bayeliff.text.classes import WOUNDING
from bayeliff.text.links import find_links

# A member who warns of a scam, or asks about one, repeats its link.
_WARNING = re.compile(
    r"""\b(scam|phish|malware|virus|hacked|beware|careful|fake|mods|estafa|arnaque|betrug
        |golpe|truffa|oszus|doland|penipu|скам|мошен|развод) | 詐欺 | 骗 | 사기
    | \b(don\W?t|not|never)\ (click|open|trust|fall) | \b(real|legit|safe)\ ?\?""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(r"[?\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}](?!\w)")
# Words that are shown and not said: pointed at, or told of as received.
_SHOWN = re.compile(
    r"<-|[←⬅👈☝👆^]|\b(dms?|pms?|inbox|received?|(got|get|getting) this)\b", re.IGNORECASE
)
# As in "mods look at this ...", "note to self ..." or "get lost, raiders".
_ASIDES = {"mod", "mods", "admin", "admins", "call", "word", "self", "raider", "raiders"}
# A question without its mark, or a sentence without its "I".
_OPENINGS = {"what", "whats", "why", "who", "is", "does", "feel", "feeling", "felt", "been", "ima"}


def with_caution(case: Case) -> Case:
    if case.traits & Trait.DISTRESS and case.reason == "phrase" and case.score <= THRESHOLD:
        # Servers list words such as "suicide" to hear of distress, not to accuse.
        return case._replace(kind="distress")
    if case.traits & NO_MESSAGE:
        return case
    suspected = case.kind == "scam" or (case.crowd is not None and find_links(case.text))
    if suspected and _WARNING.search(blanked(case.text, find_links(case.text))):
        return case._replace(traits=case.traits | Trait.RETOLD)
    if case.score <= THRESHOLD:
        return case
    # Most of these are abuse all the same, so only the bot holds back.
    return case._replace(traits=case.traits | Trait.CARDS_ONLY) if _is_unclear(case) else case


def _is_unclear(case: Case) -> bool:
    reader = Classifier.starter()
    words = reader.key(case.text).split()
    if _QUESTION.search(case.text) or not _ASIDES.isdisjoint(words):
        return True
    if case.kind == "scam":
        return False
    if _SHOWN.search(case.text):
        return True
    # As in "you are not a ..." or "my brother was like you ...".
    before = set(takewhile(lambda name: name not in WOUNDING, reader.classes(case.text)))
    denied, retold = not before.isdisjoint({"not", "nobody"}), {"me", "you"} <= before
    return denied or retold or not _OPENINGS.isdisjoint(words[:1])
