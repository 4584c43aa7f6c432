"""Words -> features. The starter's build, scoring, evidence and learning all count these."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from bayeliff.text.classes import HARSH

# Stands before and after each sentence. No word holds a space or is empty.
EDGE = ""
GRAM_SIZES = (3, 4, 5)
MAX_SPELLED = 32  # letters of a word that give n-grams
LONGEST_NUMBER = 10  # digits

# The starter reads every word of these classes as the class's name, so it cannot favour one
# identity over another.
ANONYMOUS_CLASSES = frozenset({"group", "identity"})
# A classed word is read with the last two before it that lie within this many words.
REACH = 6
NO_CLASS = "^"

Feature = tuple[str, str]  # its type, such as "word" or "pair", and its name
Context = tuple[str, ...]  # up to three classes, a word's own last


class Place(NamedTuple):
    """What is counted at one word."""

    at: int
    before: str
    word: str
    context: Context


def places(words: Sequence[str], classes: Sequence[str]) -> Iterator[Place]:
    """`words` end in an `EDGE`. One that repeats any of the three before it adds nothing."""
    recent: list[tuple[int, str]] = []
    for at, word in enumerate(words):
        context: Context = ()
        if name := classes[at]:
            recent = [(place, earlier) for place, earlier in recent if at - place <= REACH]
            context = (*(earlier for _, earlier in recent), name)
            # Harsh words in a row all stay tied to what came before them: "i am", or "not a".
            if len(recent) == 2 and recent[1][1] in HARSH:
                recent = [(recent[1][0], recent[0][1])]
            recent = [*recent[-1:], (at, name)]
        if word == EDGE:
            recent = []
        if word == EDGE or word not in words[max(at - 3, 0) : at]:
            yield Place(at, words[at - 1] if at else EDGE, word, context)


def grams(word: str) -> tuple[str, ...]:
    """The runs of 3 to 5 characters in a word, its two ends included."""
    if len(word) < 2:
        return ()
    marked = f"<{word[:MAX_SPELLED]}>"
    return _gram_cutter(len(marked))(marked)


@cache
def _gram_cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    return itemgetter(*(slice(at, at + n) for n in GRAM_SIZES for at in range(length - n + 1)))


def spelling(word: str, word_class: str) -> tuple[str, tuple[str, ...]]:
    """The name under which the starter counts a word, and the n-grams that it counts with it.

    A long number is counted by its length, so that pairs tell a phone number or an address.
    """
    if word_class in ANONYMOUS_CLASSES and len(word) > 1:
        return f"<{word_class}>", ()
    if word[:1].isdigit() and len(word) > 2 and (digits := word.replace(".", "")).isdigit():
        return f"<{word.count('.')}.{min(len(digits), LONGEST_NUMBER)}>", ()
    return word, grams(word)


def of_word(word: str, word_class: str) -> list[Feature]:
    name, spelt = spelling(word, word_class)
    return [("word", name), *(("gram", gram) for gram in spelt)]


def of_pair(before: str, name: str) -> Feature:
    """Of two names from `spelling`."""
    return "pair", f"{before} {name}"


def of_context(context: Context) -> list[Feature]:
    """Other words are skipped, so "you are not such an idiot" ends in the run `you not stupid`."""
    if not context:
        return []
    first, second, own = (NO_CLASS, NO_CLASS, *context)[-3:]
    return [
        ("class", own),
        ("meeting", f"{second} {own}"),
        ("meeting", f"{first} * {own}"),
        ("run", f"{first} {second} {own}"),
    ]
