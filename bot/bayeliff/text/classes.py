"""One language's word classes, such as "slur" or "you": whole words, stems and compounds."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count, repeat
from operator import add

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
        self._stem_starts = {e[:SHORTEST_STEM] for e in entries if e.endswith(STEM)}
        self._longest: dict[str, int] = {}  # compound, by its first two characters
        for parts in (entry.split(" ") for entry in entries if " " in entry):
            start = parts[0] + parts[1]
            self._longest[start] = max(len(parts), self._longest.get(start, 0))
        self.has_compounds = bool(self._longest)

    def of_word(self, word: str) -> str:
        found = self.entries.get(word)
        if found is None and word[:SHORTEST_STEM] in self._stem_starts:
            stems = (word[:end] + STEM for end in range(min(len(word), 20), SHORTEST_STEM - 1, -1))
            found = next(filter(None, map(self.entries.get, stems)), None)
        return "" if found is None or found == PLAIN else found

    def compound(self, words: Sequence[str]) -> int:
        """How many characters the listed compound has that these words end in, or else 1."""
        sizes = range(len(words), 1, -1)
        return next((size for size in sizes if " ".join(words[-size:]) in self.entries), 1)

    def of_chunk(self, words: Sequence[str]) -> list[str]:
        classes = list(map(self.of_word, words))
        for at, name in self.in_compounds(words, [len(words)]):
            classes[at] = name
        return classes

    def in_compounds(self, words: Sequence[str], ends: Sequence[int]) -> Iterator[tuple[int, str]]:
        """Their characters' places and classes. None reaches past any of the `ends`.

        The longest compound wins, and its last character carries the class.
        """
        longest, free = list(map(self._longest.get, map(add, words, words[1:]), repeat(0))), 0
        for at in compress(count(), longest):
            if at < free:
                continue
            for end in range(min(at + longest[at], ends[bisect(ends, at)]), at + 1, -1):
                if found := self.entries.get(" ".join(words[at:end])):
                    yield from zip(range(at, end - 1), repeat(""))
                    yield end - 1, "" if found == PLAIN else found
                    free = end
                    break
