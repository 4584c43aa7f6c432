"""Finding phrases among a message's normalised words, and so through disguises."""

from collections.abc import Iterator, Sequence
from typing import Self

from bayeliff.model import Classifier


class Phrases:
    def __init__(self, classifier: Classifier, texts: Sequence[str]) -> None:
        self._classifier = classifier
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = {}
        for text in texts:
            words = classifier.key(text).split(" ")
            if words[0]:
                self._by_first_word.setdefault(words[0], []).append((words, text))

    @classmethod
    def of(cls, classifier: Classifier, texts: Sequence[str]) -> Self | None:
        return cls(classifier, texts) if texts else None

    def first_in(self, key: str) -> str | None:
        """The first phrase, as its moderator typed it, in a message with this key."""
        words = key.split(" ")
        if self._by_first_word.keys().isdisjoint(words):
            return None
        return next((text for _, _, text in self._matches(words)), None)

    def blanked(self, text: str) -> str:
        """The text with spaces in place of every phrase, so that other spans stay put."""
        words = self._classifier.words(text)
        characters = list(text)
        for first, last, _ in self._matches([word.text for word in words]):
            start, end = words[first].start, words[last].end
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def _matches(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        for index, word in enumerate(words):
            for phrase, text in self._by_first_word.get(word, ()):
                if words[index : index + len(phrase)] == phrase:
                    yield index, index + len(phrase) - 1, text
