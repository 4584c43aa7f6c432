"""Phrases as the keywords of an AutoMod rule, which Discord blocks before they are posted."""

import re
from collections.abc import Iterable, Mapping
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


def typed_spellings(word: str, texts: list[str]) -> list[str]:
    """How members wrote a learned word in these texts, as far as AutoMod can be given it."""
    book, spellings = Phrasebook({word: True}), []
    for text in texts:
        for match in _matches(text, book)[:1]:
            start, end = match.start, match.end
            # Without spaces, only a piece of a word is learned, which other words share. The
            # word is as much as all of the texts have around that piece.
            alike = [other for other in texts if text[start:end] in other]
            while start and _is_shared(text[start - 1 : end], alike):
                start -= 1
            while end < len(text) and _is_shared(text[start : end + 1], alike):
                end += 1
            spellings.append(text[start:end].lower())
    return [spelling for spelling in spellings if "*" not in spelling]


def with_phrase(rule: Keywords, text: str, phrases: Mapping[str, bool]) -> Keywords:
    """The rule that also blocks `text`, and allows the server's exceptions to it."""
    if "*" in parse(text).bare:
        raise BayeliffError(
            "AutoMod takes every star for a wildcard, so it cannot block that as it is written. "
            "I still flag it."
        )
    new = keywords_of(text)
    if re.fullmatch(r"\.[\w.]+|\w+\.", new[0]):
        raise BayeliffError(
            "AutoMod would match that only between spaces, and so in no address. "
            "Add it with a wildcard, as in `*.ru`, and block that."
        )
    if max(map(len, new)) > LONGEST_KEYWORD:
        raise BayeliffError(f"That is too long: AutoMod takes {LONGEST_KEYWORD} characters.")
    alone = Phrasebook({text: True})
    caught = (never for never, flag in phrases.items() if not flag and _holds(never, alone))
    excused = (each for each in caught if not _holds(each, Phrasebook({text: True, each: False})))
    allowed = (k for each in excused if "*" not in parse(each).bare for k in keywords_of(each))
    fitting = (word for word in allowed if len(word) <= LONGEST_KEYWORD)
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


def _holds(text: str, book: Phrasebook) -> bool:
    return any(match.flag for match in _matches(parse(text).bare, book))


def _matches(text: str, book: Phrasebook) -> tuple[Match, ...]:
    return book.find(text, Classifier.starter().normalised(text))


def _is_unspaced(words: str) -> bool:
    return words.isalpha() and not re.search(LETTER, words)


def _is_shared(letters: str, texts: list[str]) -> bool:
    fits = _is_unspaced(letters) and len(f"*{letters}*") <= LONGEST_KEYWORD
    return fits and all(letters in text for text in texts)


def _joined(old: Iterable[str], new: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
