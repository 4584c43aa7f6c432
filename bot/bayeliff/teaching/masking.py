"""Which of an audience's words the bot may say back to it."""

from collections.abc import Iterable

from bayeliff.model import Classifier

MASK = "\N{BULLET}"
NEVER_SAID = frozenset({"slur", "insult"})  # The insults include slurs on the disabled.
# These word classes, and no class at all, hold a few slurs among many mild words.
DOUBTFUL = frozenset({None, "beast", "body", "group", "jibe", "stupid"})
DOUBTFUL_SYLLABLES = DOUBTFUL | {"bad", "filth", "person", "swear", "vile"}
HARSH_ALONE = 0.3  # A doubtful word that scores this much by itself is masked.
HARSH_SYLLABLE_PUSH = 0.2  # A Chinese or Korean character is a word, and may be half of a slur.


def repeatable(starter: Classifier, words: Iterable[str], text: str) -> list[str]:
    """Some normalised words of `text`, each masked unless it is known to be mild.

    Only the starter is asked, so that no vote can unmask a word.
    """
    # The strongest push comes first, and so has the last word on a repeated syllable.
    pushes = {item.word: item.weight for item in reversed(starter.classify(text).evidence)}
    return [word if _is_mild(starter, word, pushes.get(word)) else _masked(word) for word in words]


def _is_mild(starter: Classifier, word: str, push: float | None) -> bool:
    word_class = starter.word_class(word)
    is_syllable = len(word) == 1 and word.isalpha() and not word.isascii()
    if word_class not in (DOUBTFUL_SYLLABLES if is_syllable else DOUBTFUL):
        return word_class not in NEVER_SAID
    if starter.classify(word).probability >= HARSH_ALONE:
        return False
    if is_syllable:
        return push is not None and push < HARSH_SYLLABLE_PUSH
    # No list of slurs is complete, least of all in languages that the starter never saw.
    return starter.knows(word) or not any(map(str.isalpha, word))


def _masked(word: str) -> str:
    return word[: len(word) // 3].ljust(len(word), MASK)
