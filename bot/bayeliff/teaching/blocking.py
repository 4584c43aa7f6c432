"""Phrases as the keywords of an AutoMod rule, which Discord blocks before they are posted."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier
from bayeliff.scanning.phrases import LETTER, Phrasebook, parse

# Discord's limits.
MOST_RULES = 6
MOST_KEYWORDS = 1_000
MOST_ALLOWED = 100
LONGEST_KEYWORD = 60


class Keywords(NamedTuple):
    blocked: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    @property
    def phrases(self) -> list[str]:
        """The blocked keywords, with a link's several forms as one."""
        forms = {form for keyword in self.blocked for form in keywords_of(keyword)[1:]}
        return [keyword for keyword in self.blocked if keyword not in forms]


def keywords_of(text: str) -> list[str]:
    """AutoMod matches a keyword between spaces, unless it has wildcards."""
    phrase = parse(text)
    if phrase.wild:
        return [text.lower()]
    if phrase.form == "link":  # `*x.com*` alone would block netflix.com
        return [start + phrase.core + end for start in ("", "*/", "*.") for end in ("", "/*")]
    if phrase.form == "symbols":
        return [text.lower()]
    words = text.lower().strip("\"'.,!? ")
    unspaced = words.isalpha() and not re.search(LETTER, words)
    return [f"*{words}*" if unspaced else words]


def with_phrase(rule: Keywords, text: str, phrases: Mapping[str, bool]) -> Keywords:
    """The rule that also blocks `text`, and allows the server's exceptions to it."""
    new = keywords_of(text)
    if max(map(len, new)) > LONGEST_KEYWORD:
        raise BayeliffError(f"That is too long: AutoMod takes {LONGEST_KEYWORD} characters.")
    allowed = [keyword for never in _exceptions(text, phrases) for keyword in keywords_of(never)]
    fitting = [keyword for keyword in allowed if len(keyword) <= LONGEST_KEYWORD]
    rule = Keywords(_joined(rule.blocked, new), _joined(rule.allowed, fitting))
    if len(rule.blocked) > MOST_KEYWORDS:
        raise BayeliffError(f"AutoMod takes {MOST_KEYWORDS:,} keywords a rule. Unblock one first.")
    if len(rule.allowed) > MOST_ALLOWED:
        raise BayeliffError(
            f"Its never-flag exceptions do not fit: AutoMod allows {MOST_ALLOWED} words a rule."
        )
    return rule


def without_phrase(rule: Keywords, text: str) -> Keywords:
    """The rule that no longer blocks `text`, nor allows what only `text` would have caught."""
    gone = {text.lower(), *keywords_of(text)}
    kept = tuple(keyword for keyword in rule.blocked if keyword.lower() not in gone)
    if kept == rule.blocked:
        raise BayeliffError("Bayeliff's AutoMod rule does not block that.")
    lifted, others = Phrasebook({text: True}), Phrasebook(dict.fromkeys(kept, True))
    needed = (word for word in rule.allowed if _holds(word, others) or not _holds(word, lifted))
    return Keywords(kept, tuple(needed))


def _exceptions(text: str, phrases: Mapping[str, bool]) -> list[str]:
    """The never-flag phrases that would be caught by `text`, and that excuse themselves from it."""
    alone = Phrasebook({text: True})
    caught = [other for other, flag in phrases.items() if not flag and _holds(other, alone)]
    return [other for other in caught if not _holds(other, Phrasebook({text: True, other: False}))]


def _holds(text: str, book: Phrasebook) -> bool:
    bare = parse(text).bare
    return any(match.flag for match in book.find(bare, Classifier.starter().key(bare)))


def _joined(old: Iterable[str], new: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
