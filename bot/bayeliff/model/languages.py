"""Guessing a message's language from its words, by naive Bayes over their frequencies."""

from collections import Counter
from collections.abc import Container, Sequence

from bayeliff.text.frequencies import ENGLISH, UNLISTED, Uses

# In tenths of the Zipf scale. English starts 100 times as likely as any other language.
HEAD_START = 20
# Catalan or Ukrainian must be ten times as likely as a neighbour that the starter was taught.
UNCOVERED_LAG = 10
# A word is a guest from another language if it is at least this much commoner there.
GUEST_LEAD = 6
# Listed beside the languages, for words that are rude in one and ordinary in none.
RUDE = "rude"


def foreignness(word: str, uses: Uses) -> int:
    """The most that a word can favour another language. A sum within `HEAD_START` means English."""
    if _summons(word, uses):
        return 10**6
    others = [value for language, value in uses.items() if language != ENGLISH]
    return max(others, default=UNLISTED) - uses.get(ENGLISH, UNLISTED)


def likeliest(words: Sequence[Uses], covered: Container[str]) -> str:
    leads = Counter({ENGLISH: HEAD_START})
    for uses in words:
        for language, value in uses.items():
            leads[language] += value - UNLISTED
    return max(leads, key=lambda code: leads[code] - (0 if code in covered else UNCOVERED_LAG))


def guests(words: dict[str, Uses], main: str, covered: Container[str]) -> list[str]:
    """The other languages that the message is also read in, since chat mixes them."""
    homes = (_home(uses) for word, uses in words.items() if _summons(word, uses))
    found = [code for code in dict.fromkeys([ENGLISH, *homes]) if code != main and code in covered]
    return [code for code in found if any(is_guest(uses, code, main) for uses in words.values())]


def is_guest(uses: Uses, guest: str, main: str) -> bool:
    """In a French sentence "asshole" is English, and "retard" is not."""
    return uses.get(guest, UNLISTED) >= uses.get(main, UNLISTED) + GUEST_LEAD


def _summons(word: str, uses: Uses) -> bool:
    """Whether one such word is reason enough to read a message in its language."""
    return RUDE in uses or (not word.isascii() and word[0].isalpha() and bool(uses))


def _home(uses: Uses) -> str:
    return max(uses, key=uses.__getitem__)
