"""What a phrase means: words through their disguises, or links and symbols as they are typed."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bayeliff.model import Classifier
from bayeliff.text import Word
from bayeliff.text.characters import FOLDS, SHAPES, CharacterTable

PHRASES_REMEMBERED = 12_000  # an edit then reads one phrase, not the server's whole list
MOST_WORDS_MIXED = 4  # a longer phrase matches with all of its spaces or with none
ORDINARY_FREQUENCY = 3.0  # on the Zipf scale: once in a million words

_RUDE = {"insult", "slur", "swear"}
_WILDCARDS = re.compile(r"(\*(?!\*))?(.*?)((?<!\*)\*)?", re.DOTALL)
_ADDRESS = re.compile(
    r"<?(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[^\W\d_]{2,})(/[^\s>]*[^\s>/])?/?>?"
)
# The punctuation of prose says nothing about a phrase. Any other sign is part of it.
_BEFORE_PROSE = re.compile(r"""["'\s¡¿“‘«|~_`]*""")  # noqa: RUF001
_BETWEEN_PROSE = re.compile(r"""["'\s.,!?;:…—–\-”’»|~_`。、]*""")  # noqa: RUF001
# Scripts that are written without spaces have no edges between words.
LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7a3]"
_INVITE = "discord.gg"
_ANY_INVITE = r"(?:discord\.gg|discord(?:app)?\.com/invite)"
_BEFORE_A_LINK = r"<?(?:https?://)?(?:[\w-]+\.)*"


def _as_typed(char: str) -> str:
    if unicodedata.category(char) == "Cf" or char == "\N{VARIATION SELECTOR-16}":
        return ""
    # Decomposed, so that an accent reads the same however it was typed.
    return unicodedata.normalize("NFKD" if SHAPES[ord(char)] == "a" else "NFKC", char).casefold()


# Only case, width and invisible characters are undone.
TYPED = CharacterTable(_as_typed)


class Phrase(NamedTuple):
    text: str  # as its moderator typed it
    form: Literal["words", "link", "symbols"]
    core: str  # without the wildcards: the normalised words, or else the typed form
    open_start: bool
    open_end: bool
    accents: frozenset[str] = frozenset()
    spellings: tuple[str, ...] = ()  # of the words, with and without their spaces

    @property
    def wild(self) -> bool:
        return self.open_start or self.open_end

    @property
    def bare(self) -> str:
        """The text without its wildcards."""
        return self.text[self.open_start : len(self.text) - self.open_end].strip()

    @property
    def identity(self) -> tuple[object, ...]:
        """Phrases with the same identity match the same messages."""
        return self.form, self.core, self.open_start, self.open_end, self.accents

    @property
    def word_needles(self) -> list[str]:
        """What to look for in a message's normalised words, which have a space on each side."""
        before, after = " " * (not self.open_start), " " * (not self.open_end)
        return [before + spelling + after for spelling in self.spellings]

    @property
    def typed_needle(self) -> str | None:
        """What a message's typed form must hold, if the phrase is looked for there."""
        if self.form == "words":
            # Repairs can hide part of a word, so wildcards look here too. Ids are full of digits.
            return typed(self.bare) if self.wild and not self.core.isdigit() else None
        links = [link.removeprefix(f"{_INVITE}/") or "discord" for link in self.links]
        return max(links, key=len, default=self.core)

    @property
    def links(self) -> list[str]:
        return [piece for piece in self.core.split(" ") if _ADDRESS.fullmatch(piece)]


def typed(text: str) -> str:
    return " ".join((text.lower() if text.isascii() else text.translate(TYPED)).split())


def accents_of(text: str) -> frozenset[str]:
    if text.isascii():
        return frozenset()
    letters = unicodedata.normalize("NFC", text.lower())
    return frozenset(c for c in letters if c.isalpha() and " WITH " in unicodedata.name(c, ""))


@functools.lru_cache(PHRASES_REMEMBERED)
def parse(text: str) -> Phrase:
    """The phrase's `core` is empty if there is nothing in it to look for."""
    start, bare, end = _WILDCARDS.fullmatch(text).groups()  # type: ignore[union-attr]
    edges = bool(start), bool(end)
    pieces = typed(bare).split(" ")
    if any(addresses := [_ADDRESS.fullmatch(piece) for piece in pieces]):
        shown = [
            link[1] + (link[2] or "") + "/" * (edges[1] and piece.endswith("/")) if link else piece
            for piece, link in zip(pieces, addresses, strict=True)
        ]
        return Phrase(text, "link" if len(pieces) == 1 else "symbols", " ".join(shown), *edges)
    words = Classifier.starter().words(bare)
    if not _is_prose(bare, words):
        return Phrase(text, "symbols", typed(bare) if bare.strip("* ") else "", *edges)
    spelt = [word.text for word in words]
    for index in itertools.compress((0, -1), edges):
        spelt[index] = _unrepaired(bare, words[index])
    return Phrase(text, "words", " ".join(spelt), *edges, accents_of(bare), _spellings(spelt))


def _is_prose(text: str, words: list[Word]) -> bool:
    text = "".join(" " if not TYPED[ord(c)] else unicodedata.normalize("NFKC", c)[0] for c in text)
    if not words or not _BEFORE_PROSE.fullmatch(text[: words[0].start]):
        return False
    starts = [*(word.start for word in words[1:]), len(text)]
    gaps = (text[word.end : start] for word, start in zip(words, starts, strict=True))
    return all(map(_BETWEEN_PROSE.fullmatch, gaps))


def _unrepaired(text: str, word: Word) -> str:
    """Beside a wildcard stands part of a word, which a repair would turn into another word."""
    letters = text[word.start : word.end]
    return letters.translate(FOLDS) if letters.isalpha() and len(letters) > 1 else word.text


def _spellings(words: list[str]) -> tuple[str, ...]:
    """The words with any of their spaces left out, unless that makes an ordinary word."""
    gaps = len(words) - 1
    if not gaps or any(len(word) == 1 and not word.isascii() for word in words):
        return (" ".join(words),)
    mixes = itertools.product((" ", ""), repeat=gaps)
    choices = mixes if len(words) <= MOST_WORDS_MIXED else ([" "] * gaps, [""] * gaps)
    spellings = ("".join(map(str.__add__, words, [*choice, ""])) for choice in choices)
    return tuple(s for s in spellings if not any(map(_is_ordinary, set(s.split()) - set(words))))


def _is_ordinary(word: str) -> bool:
    """So `the rapist` does not flag a therapist, nor `14 88` a price."""
    reader = Classifier.starter()
    common = reader.frequency(word) >= ORDINARY_FREQUENCY
    return word.isdigit() or (common and reader.word_class(word) not in _RUDE)


def bystanders(phrase: Phrase, limit: int) -> list[str]:
    """Everyday English words that a wildcard catches besides its own."""
    if not phrase.wild or phrase.accents or not phrase.spellings:
        return []
    reader, needle = Classifier.starter(), phrase.word_needles[0]
    caught = (word for word in reader.common_words if needle in f" {word} " and word != phrase.core)
    return list(itertools.islice(filter(_is_ordinary, caught), limit))


def occurrences(phrase: Phrase, line: str) -> Iterator[tuple[int, int]]:
    """The phrase's spans in a message's typed form."""
    pieces = (typed(phrase.bare) if phrase.form == "words" else phrase.core).split()
    body = _piece(pieces[0])
    for piece in pieces[1:]:
        body += r"\s+" + _BEFORE_A_LINK * (piece in phrase.links) + _piece(piece)
    # Apart from the body: they are slow to compile, and all phrases share a few.
    before = re.compile("" if phrase.open_start else _edge_before(pieces[0], phrase))
    after = re.compile("" if phrase.open_end else _edge_after(pieces[-1], phrase))
    pattern, at = re.compile(body), 0
    while found := pattern.search(line, at):
        at = found.start() + 1
        if before.match(line, found.start()) and after.match(line, found.end()):
            yield found.span()


def _piece(piece: str) -> str:
    if piece.startswith(f"{_INVITE}/"):
        return _ANY_INVITE + re.escape(piece.removeprefix(_INVITE))
    return re.escape(piece)


def _edge_before(piece: str, phrase: Phrase) -> str:
    if piece in phrase.links:
        return rf"(?<!{LETTER})(?<!{LETTER}-)"
    return rf"(?<!{LETTER})" if re.match(LETTER, piece) else ""


def _edge_after(piece: str, phrase: Phrase) -> str:
    if piece in phrase.links:  # a longer name is another site, or another invite
        return rf"(?!-?{LETTER})" if "/" in piece else rf"(?![.-]?{LETTER})"
    if re.match(LETTER, piece[-1]):
        return rf"(?!{LETTER})"
    return r"(?!\d)" if piece[0].isdigit() else ""  # 18+5 is a sum
