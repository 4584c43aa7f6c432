"""One language's word classes, such as "slur" or "you": whole words, stems and compounds."""

from collections.abc import Mapping, Sequence

STEM = "*"
# Listed only so that a stem or a compound does not claim it.
PLAIN = "plain"
SHORTEST_STEM = 3
WOUNDING = frozenset({"begone", "insult", "slur", "stupid"})
OFFENSIVE = WOUNDING | {"body", "fucking", "jibe", "swear", "vile"}
HARSH = OFFENSIVE | {"bad", "beast", "filth"}


class WordClasses:
    """An entry is a word, a `stem*`, or the characters of a compound with spaces between them."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = entries
        self._has_stems = any(entry.endswith(STEM) for entry in entries)
        self._longest: dict[str, int] = {}  # compound, by its first character
        for entry in entries:
            first, *rest = entry.split(" ")
            if len(rest) >= self._longest.get(first, 1):
                self._longest[first] = 1 + len(rest)
        self.has_compounds = bool(self._longest)

    def of_word(self, word: str) -> str:
        found = self.entries.get(word)
        if found is None and self._has_stems:
            stems = (word[:end] + STEM for end in range(min(len(word), 20), SHORTEST_STEM - 1, -1))
            found = next(filter(None, map(self.entries.get, stems)), None)
        return "" if found is None or found == PLAIN else found

    def compound(self, words: Sequence[str]) -> int:
        """How many characters the listed compound has that these words end in, or else 1."""
        sizes = range(len(words), 1, -1)
        return next((size for size in sizes if " ".join(words[-size:]) in self.entries), 1)

    def of_chunk(self, words: Sequence[str]) -> list[str]:
        """The longest compound wins, and its last character carries the class."""
        if not self.has_compounds:
            return list(map(self.of_word, words))
        classes: list[str] = []
        while (at := len(classes)) < len(words):
            for size in range(min(self._longest.get(words[at], 1), len(words) - at), 1, -1):
                if found := self.entries.get(" ".join(words[at : at + size])):
                    classes += [""] * (size - 1) + ["" if found == PLAIN else found]
                    break
            else:
                classes.append(self.of_word(words[at]))
        return classes
