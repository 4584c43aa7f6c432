"""Phrases as the keywords of an AutoMod rule, which Discord blocks before they are posted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier
from bayeliff.scanning.phrases import Match, Phrasebook, parse
from bayeliff.text.links import INVITES, LETTER

# Discord's limits.
MOST_RULES = 6
MOST_KEYWORDS = 1_000
MOST_ALLOWED = 100
LONGEST_KEYWORD = 60


class Keywords(NamedTuple):
    blocked: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    def phrases(self) -> list[str]:
        """The blocked keywords, with a link's several forms as one."""
        expanded = (found for each in self.blocked if (found := keywords_of(each))[0] == each)
        forms = {form for found in expanded for form in found[1:]}
        return [keyword for keyword in self.blocked if keyword not in forms]


def keywords_of(text: str) -> list[str]:
    """AutoMod matches a keyword between spaces, unless it has wildcards."""
    phrase = parse(text)
    if phrase.form == "link":
        spellings = [phrase.core]
        if phrase.core.partition("/")[0] == INVITES[0]:
            spellings = [invite + phrase.core.removeprefix(INVITES[0]) for invite in INVITES]
        elif not phrase.bare.isascii():  # members type the letters, not their ASCII form
            spellings.append(phrase.bare.lower())
        starts = ["*"] if phrase.open_start else ["", "*/", "*."]  # `*x.com` blocks netflix.com
        ends = ["*"] if phrase.open_end else ["", "/*"]
        return [start + link + end for link in spellings for start in starts for end in ends]
    if phrase.wild or phrase.form != "words":
        return [text.lower()]
    words = text.lower().strip("\"'.,!? ")
    return [f"*{words}*" if _is_unspaced(words) else words]


def typed_spellings(word: str, texts: Iterable[str]) -> list[str]:
    """How members wrote a learned word in these texts, as far as AutoMod can be given it."""
    book = Phrasebook({word: True})
    sides: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for text in texts:
        for _, _, start, end, _ in _matches(text, book):
            sides[text[start:end].lower()].append((text[:start][::-1], text[end:]))
    spellings = []
    for spelling, around in sides.items():
        before = after = ""
        # Without spaces, what is learned is a piece of a word, which other words share.
        if _is_unspaced(spelling):
            before, after = (_shared_letters(side) for side in zip(*around, strict=True))
        spellings.append(before[::-1] + spelling + after)
    return [each for each in spellings if "*" not in each and len(each) <= LONGEST_KEYWORD]


def with_phrase(rule: Keywords, text: str, phrases: Mapping[str, bool]) -> Keywords:
    """The rule that also blocks `text`, and allows the server's exceptions to it."""
    if "*" in parse(text).bare:
        raise BayeliffError(
            "AutoMod takes every star for a wildcard, so it cannot block that as it is written. "
            "I still flag it."
        )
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
    nevers = (other for other, flag in phrases.items() if not flag and "*" not in parse(other).bare)
    caught = [other for other in nevers if _holds(other, alone)]
    return [other for other in caught if not _holds(other, Phrasebook({text: True, other: False}))]


def _holds(text: str, book: Phrasebook) -> bool:
    return any(match.flag for match in _matches(parse(text).bare, book))


def _matches(text: str, book: Phrasebook) -> tuple[Match, ...]:
    return book.find(text, Classifier.starter().key(text))


def _is_unspaced(words: str) -> bool:
    return words.isalpha() and not re.search(LETTER, words)


def _shared_letters(texts: Iterable[str]) -> str:
    """The letters that all of these texts begin with."""
    columns = map(set, zip(*texts, strict=False))
    shared = (column.pop() for column in takewhile(lambda column: len(column) == 1, columns))
    return "".join(takewhile(str.isalpha, shared))


def _joined(old: Iterable[str], new: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
