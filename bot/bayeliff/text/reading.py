"""Read chunks as normalised words, with or without their spans."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bayeliff.text.alphabets import keep_foreign, unmix
from bayeliff.text.characters import FOLDS, SHAPES, is_flag
from bayeliff.text.clusters import Found, read_cluster, relocate
from bayeliff.text.lexicon import Lexicon
from bayeliff.text.markup import (
    CUTS,
    WIDE_STOPS,
    check_length,
    clear_markup,
    locate_chunks,
    typed_span,
)
from bayeliff.text.shapes import shapes
from bayeliff.text.spelling import read_letters

VERSION = 5  # raise it whenever any text would be read differently
# A token is a word, a shape such as "<invite>", or this, which follows each sentence.
EDGE = ""

_STOPS = frozenset(".!?\n\N{DEVANAGARI DANDA}\N{ARABIC QUESTION MARK}" + WIDE_STOPS)
_AFTER_A_WORD = '.,!?:;)"' + CUTS
_AFTER_A_STOP = "\"')]*_~|`\N{RIGHT DOUBLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"

# Matched on a chunk's shape, where a flag is `ff`.
_TOKEN = re.compile(
    r"(?P<characters>c+(?![im]))|(?P<syllable>(?:c|v?t|v)[im]*)|(?P<emoji>e|ff)"
    r"|(?P<cluster>[aoudsp'k][aoudsp'kim]*)"
)
_INDICATORS = re.compile(r"r+")
_LETTERS_AMONG_EMOJI = re.compile(r"(?<!a)(?:aei*+){3,}a(?!a)")
_FOREIGN = re.compile(r"[oum]")
_PLAIN_FOREIGN = re.compile(
    "[\N{CYRILLIC SMALL LETTER A}-\N{CYRILLIC SMALL LETTER YA}]+"
    "|[\N{ARABIC LETTER HAMZA}-\N{ARABIC LETTER GHAIN}\N{ARABIC LETTER FEH}-\N{ARABIC LETTER YEH}]+"
)
_MAX_SYLLABLE = 8


class Word(NamedTuple):
    """A normalised word, which never holds a space, and its span in the raw text."""

    text: str
    start: int
    end: int


def read_chunk(chunk: str, lexicon: Lexicon) -> tuple[tuple[str, ...], bool]:
    """A chunk's words, and whether a sentence ends after it."""
    # Most chunks are one plain word, perhaps with punctuation. These give what `_read` would.
    bare = chunk.lower().rstrip(_AFTER_A_WORD).lstrip('"(')
    words: Sequence[str]
    if bare in lexicon.counts or (bare.isdigit() and bare.isascii()):
        words = (bare,)
    elif bare.isalpha() and chunk.isascii():
        words = read_letters(bare, lexicon)
    elif chunk[0] == " ":
        words = (chunk[1:],)
    elif not chunk.isascii() and not bare.translate(SHAPES).strip("c"):
        words = bare.translate(FOLDS)
    elif _PLAIN_FOREIGN.fullmatch(bare):
        words = read_letters(bare.translate(FOLDS), lexicon)
    else:
        words = [found[0] for found in _read(chunk, lexicon)]
    return tuple(words), not chunk[-1].isalnum() and _ends_sentence(chunk)


def read_tokens(text: str, lexicon: Lexicon) -> list[Word]:
    """The words, shapes and edges, each with its span."""
    tokens: list[Word] = []
    check_length(text)
    chunks, turned = locate_chunks(text, shapes(text))
    for chunk, at, end in [*chunks, ("\n", len(text), len(text))]:
        if chunk[0] == " ":
            tokens.append(Word(chunk[1:], at, end))
            continue
        found = _read(chunk, lexicon)
        tokens += [Word(word, *typed_span(at + i, at + j, turned)) for word, i, j in found]
        if tokens and tokens[-1].text and _ends_sentence(chunk):
            tokens.append(Word(EDGE, end, end))
    return tokens


def read_words(text: str, lexicon: Lexicon) -> list[Word]:
    return [token for token in read_tokens(text, lexicon) if is_word(token.text)]


def is_word(token: str) -> bool:
    return token != EDGE and token[0] != "<"


def _ends_sentence(chunk: str) -> bool:
    bare = chunk.rstrip(_AFTER_A_STOP)
    return bare[-1:] in _STOPS and not bare.endswith("..")


def _read(chunk: str, lexicon: Lexicon) -> list[Found]:
    if not chunk.isalnum():
        chunk = clear_markup(chunk)
    if chunk.isspace():
        return []
    if chunk.isascii() and chunk.isprintable() and " " not in chunk:
        return read_cluster(chunk.lower(), lexicon)
    words: list[Found] = []
    for token in _TOKEN.finditer(_shape_of(chunk)):
        start, end = token.span()
        words += _read_token(chunk[start:end], token, lexicon)
    return words


def _shape_of(chunk: str) -> str:
    """The chunk's shape, once it is known which emoji are only letters or gaps between them."""
    shape = chunk.translate(SHAPES)
    if "r" in shape:
        shape = _INDICATORS.sub(
            lambda run: _flags_or_letters(chunk[run.start() : run.end()]), shape
        )
    if "e" in shape:
        shape = _LETTERS_AMONG_EMOJI.sub(lambda run: run[0].replace("e", "p"), shape)
    return shape


def _flags_or_letters(indicators: str) -> str:
    """Regional indicators are flags if they all pair up into real ones."""
    pairs = map(str.__add__, indicators[::2], indicators[1::2])
    are_flags = len(indicators) % 2 == 0 and all(map(is_flag, pairs))
    return ("f" if are_flags else "a") * len(indicators)


def _read_token(text: str, token: re.Match[str], lexicon: Lexicon) -> list[Found]:
    start, end = token.span()
    match token.lastgroup:
        case "characters":
            return [(FOLDS[ord(char)], at, at + 1) for at, char in enumerate(text, start)]
        case "syllable":
            composed = unicodedata.normalize("NFC", text.translate(FOLDS)[:_MAX_SYLLABLE])
            return [(composed.translate(FOLDS), start, end)]
        case "emoji":
            return [(text, start, end)]
    return [(word, start + i, start + j) for word, i, j in _read_folded(text, token[0], lexicon)]


def _read_folded(text: str, shape: str, lexicon: Lexicon) -> list[Found]:
    if _FOREIGN.search(shape):
        text = unmix(text, shape, lexicon)
    folded = text.translate(FOLDS)
    words = read_cluster(folded, lexicon)
    if "i" in shape or "m" in shape or len(folded) != len(text):
        places = [place for place, char in enumerate(text) for _ in FOLDS[ord(char)]]
        words = [_with_its_marks(found, shape) for found in relocate(words, places)]
    return [(keep_foreign(word, text[i:j], lexicon), i, j) for word, i, j in words]


def _with_its_marks(found: Found, shape: str) -> Found:
    word, start, end = found
    while shape.startswith("i", end):
        end += 1
    return word, start, end
