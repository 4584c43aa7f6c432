"""Guessing a message's language from its words, by naive Bayes over their frequencies."""

from collections.abc import Container, Iterable, Sequence

from bayeliff.model.caches import STARTER_BUDGET, Cache
from bayeliff.text.frequencies import ENGLISH, UNLISTED, Frequencies, Uses

# In tenths of the Zipf scale. English starts 100 times as likely as any other language.
HEAD_START = 20
# Catalan or Ukrainian must be ten times as likely as a neighbour that the starter was taught.
UNCOVERED_LAG = 10
# A word is a guest from another language if it is at least this much commoner there.
GUEST_LEAD = 6
MOST_GUESTS = 3
# English is listed first, and this last, for words that are rude in one and ordinary in none.
RUDE = "rude"
# The foreignness of a word that by itself has a message read in its language.
SUMMONS = 10**7

_LANE_BYTES = 4


class Guesser:
    def __init__(self, frequencies: Frequencies, covered: Container[str]) -> None:
        self._codes, self._covered = frequencies.languages, covered
        self._frequencies = frequencies
        self._uses = Cache(frequencies.uses, STARTER_BUDGET)
        self._votes: Cache[str, int] = Cache(
            lambda word: self._packed(frequencies.uses(word)), STARTER_BUDGET
        )
        self._homes = Cache(self._home, STARTER_BUDGET)
        self._shifts = {code: 8 * _LANE_BYTES * at for at, code in enumerate(self._codes)}
        priors = {code: UNLISTED + UNCOVERED_LAG for code in self._codes if code in covered}
        self._priors = self._packed(priors | {ENGLISH: priors[ENGLISH] + HEAD_START})

    def _packed(self, uses: Uses) -> int:
        """A number with a lane for each language, so that one addition sums them all."""
        return sum([(value - UNLISTED) << self._shifts[code] for code, value in uses.items()])

    def _home(self, word: str) -> str:
        uses = self._uses[word]
        return max(uses, key=uses.__getitem__)

    def foreignness(self, word: str) -> int:
        """The most that a word can favour another language over English."""
        numbers, values = self._frequencies.entries(word)
        if not numbers:
            return 0
        if self._codes[numbers[-1]] == RUDE or not word.isascii():
            return SUMMONS
        if self._codes[numbers[0]] != ENGLISH:
            return max(values) - UNLISTED
        return max(values[1:] or [UNLISTED]) - values[0]

    def likeliest(self, words: Iterable[str]) -> str:
        total = sum(map(self._votes.__getitem__, words), self._priors)
        lanes = memoryview(total.to_bytes(_LANE_BYTES * len(self._codes), "little"))
        leads = lanes.cast("I").tolist()
        return self._codes[leads.index(max(leads))]

    def guests(self, words: Sequence[str], summoning: Iterable[str], main: str) -> list[str]:
        """The other languages that the message is also read in, since chat mixes them."""
        homes = dict.fromkeys([ENGLISH, *map(self._homes.__getitem__, summoning)])
        found = (code for code in homes if code != main and code in self._covered)
        return [code for code in found if any(self.borrowed(words, code, main))][:MOST_GUESTS]

    def borrowed(self, words: Sequence[str], guest: str, main: str) -> list[bool]:
        """In a French sentence "asshole" is English, and "retard" is not.

        A word that both languages use goes with the guest when it stands beside one of the guest's.
        """
        uses = map(self._uses.__getitem__, words)
        leads = [each.get(guest, UNLISTED) - each.get(main, UNLISTED) for each in uses]
        sure = [False, *(lead >= GUEST_LEAD for lead in leads), False]
        return [
            sure[at + 1] or (lead > -GUEST_LEAD and (sure[at] or sure[at + 2]))
            for at, lead in enumerate(leads)
        ]
