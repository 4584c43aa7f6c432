"""Which of an audience's words the bot may say back to it."""

from bayeliff.model import Classifier
from bayeliff.text import Word
from bayeliff.text.characters import FIRST_SYLLABLE

MASK = "\N{BULLET}"
NEVER_SAID = frozenset({"slur", "insult"})  # The insults include slurs on the disabled.
# These word classes, and no class at all, hold a few slurs among many mild words.
DOUBTFUL = frozenset({"", "beast", "body", "group", "jibe", "stupid"})
HARSH = 0.3  # A doubtful word that scores this much by itself is masked.
FAMILIAR = 3.0  # On the Zipf scale.
# A Chinese, Japanese or Korean character is a word, and only a compound's last has its class.
LONGEST_COMPOUND = 4


def repeatable(starter: Classifier, text: str) -> list[Word]:
    """The normalised words of `text`, each masked unless it is known to be mild.

    Only the starter is asked, so that no vote can unmask a word.
    """
    words, classes, result = starter.words(text), starter.classes(text), starter.classify(text)
    # No list of slurs is complete, least of all in languages that the starter never saw.
    covered = result.language in starter.covered
    pushing = [item for item in result.evidence if item.weight > 0]

    def is_mild(place: int, word: Word) -> bool:
        if _is_syllable(word):
            harsh = result.probability >= HARSH and any(
                item.start <= word.start < item.end for item in pushing
            )
            return (
                covered and not harsh and NEVER_SAID.isdisjoint(classes[place:][:LONGEST_COMPOUND])
            )
        if _is_part_of_a_word(words, place) or classes[place] in NEVER_SAID:
            return False
        if classes[place] not in DOUBTFUL or not any(map(str.isalpha, word.text)):
            return True
        known = starter.knows(word.text) or (covered and starter.frequency(word.text) >= FAMILIAR)
        return known and starter.classify(word.text).probability < HARSH

    return [word if is_mild(place, word) else _masked(word) for place, word in enumerate(words)]


def as_text(words: list[Word]) -> str:
    """The words, with a space wherever the text had a gap."""
    ends = [None, *(word.end for word in words)]
    spaced = (" " * (word.start != end) + word.text for word, end in zip(words, ends, strict=False))
    return "".join(spaced).strip()


def _is_syllable(word: Word) -> bool:
    return len(word.text) == 1 and word.text.isalpha() and word.text >= FIRST_SYLLABLE


def _is_part_of_a_word(words: list[Word], place: int) -> bool:
    """Mild words that were typed as one may make a slur."""
    word = words[place]
    return word.text.isalpha() and any(
        other.text.isalpha()
        and not _is_syllable(other)
        and (other.end == word.start or other.start == word.end)
        for other in words[max(place - 1, 0) : place + 2]
    )


def _masked(word: Word) -> Word:
    return word._replace(text=word.text[: len(word.text) // 3].ljust(len(word.text), MASK))
