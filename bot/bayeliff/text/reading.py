"""Read chunks as normalised words, with or without their spans."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from bayeliff.text.characters import CHAR_TYPES, FOLDS, TO_CYRILLIC, TO_LATIN, is_flag, script_of
from bayeliff.text.lexicon import Lexicon
from bayeliff.text.markup import CUTS, WIDE_STOPS, Span, clear_markup, locate_chunks, typed_span
from bayeliff.text.spelling import read_cluster, read_letters

VERSION = 6  # raise it whenever any text would be read differently
# A token is a word, a shape such as "<invite>", or this, which follows each sentence.
EDGE = ""

_STOPS = frozenset(".!?\n\N{DEVANAGARI DANDA}\N{ARABIC QUESTION MARK}" + WIDE_STOPS)
_AFTER_A_WORD = '.,!?:;)"' + CUTS
_AFTER_A_STOP = "\"')]*_~|`\N{RIGHT DOUBLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"

# Matched on a chunk's types, where a flag is `ff`.
_TOKEN = re.compile(
    r"(?P<characters>c+(?![im]))|(?P<syllable>(?:c|v?t|v)[im]*)|(?P<emoji>e|ff)"
    r"|(?P<cluster>[aoudsp'k][aoudsp'kim]*)"
)
_is_one_cluster = re.compile(r"[!-;=-\[\]^`-}]+").fullmatch  # ASCII that has no markup to clear
_INDICATORS = re.compile(r"r+")
_LETTERS_AMONG_EMOJI = re.compile(r"(?<!a)(?:aei*+){3,}a(?!a)")
_REST_OF_WORD = re.compile("[aoudim]*")
# Single letters with punctuation between them, a word, or what stands between words.
_RUN = re.compile(r"(?:[aou]i*+[pk]++){2,}[aou]i*+(?![aoud])|[aoudmi'k]+|.")
_LONGEST_COMPOSED = 100  # the time to compose a stack of marks grows with its square


class Word(NamedTuple):
    """A normalised word, which never holds a space, and its span in the raw text."""

    text: str
    start: int
    end: int


def read_chunk(chunk: str, lexicon: Lexicon) -> tuple[tuple[str, ...], bool]:
    """A chunk's words, and whether a sentence ends after it."""
    # Most chunks are one plain word, perhaps with punctuation. These give what `_read` would.
    bare = chunk.lower().rstrip(_AFTER_A_WORD).lstrip('"(')
    if bare in lexicon.counts or (bare.isdigit() and bare.isascii()):
        words = [bare]
    elif bare.isalpha() and chunk.isascii():
        words = read_letters(bare, lexicon)
    elif _is_one_cluster(chunk):
        words = read_cluster(chunk.lower(), lexicon)
    elif not bare.translate(CHAR_TYPES).strip("c"):
        words = list(bare.translate(FOLDS))
    else:
        words = [word for found, _ in _read(chunk, lexicon) for word in found]
    return tuple(words), not chunk[-1].isalnum() and _ends_sentence(chunk)


def read_tokens(text: str, lexicon: Lexicon) -> list[Word]:
    """The words, shapes and edges, each with its span."""
    tokens: list[Word] = []
    chunks, turned = locate_chunks(text)
    for chunk, at, end in [*chunks, ("\n", len(text), len(text))]:
        for words, (first, last) in _read(chunk, lexicon):
            spans = _align(words, chunk[first:last]) if chunk[0] != " " else [(0, end - at)]
            for word, (i, j) in zip(words, spans, strict=True):
                tokens.append(Word(word, *typed_span(at + first + i, at + first + j, turned)))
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


def _read(chunk: str, lexicon: Lexicon) -> Iterator[tuple[list[str], Span]]:
    """The words of each stretch that is in one kind of writing."""
    if chunk[0] == " ":
        yield [chunk[1:]], (0, 0)
        return
    chunk = clear_markup(chunk)
    for token in _TOKEN.finditer(_types_of(chunk)):
        text = chunk[token.start() : token.end()]
        match token.lastgroup:
            case "characters":
                words = list(text.translate(FOLDS))
            case "syllable":
                composed = unicodedata.normalize("NFC", text.translate(FOLDS)[:_LONGEST_COMPOSED])
                words = [composed.translate(FOLDS)]
            case "emoji":
                words = [text]
            case _:
                is_plain = text.isascii() and "i" not in token[0]
                folded = text.lower() if is_plain else _fold(text, token[0], lexicon)
                words = read_cluster(folded, lexicon)
        yield words, token.span()


def _types_of(chunk: str) -> str:
    """The chunk's types, once it is known which emoji are only letters or gaps between them."""
    types = chunk.translate(CHAR_TYPES)
    if "r" in types:
        types = _INDICATORS.sub(lambda run: _flags_or_letters(chunk[slice(*run.span())]), types)
    if "e" in types:
        types = _LETTERS_AMONG_EMOJI.sub(lambda run: run[0].replace("e", "p"), types)
    return types


def _flags_or_letters(indicators: str) -> str:
    """Regional indicators are flags if they all pair up into real ones."""
    pairs = map(str.__add__, indicators[::2], indicators[1::2])
    are_flags = len(indicators) % 2 == 0 and all(map(is_flag, pairs))
    return ("f" if are_flags else "a") * len(indicators)


def _fold(text: str, types: str, lexicon: Lexicon) -> str:
    """In lower case, without accents or fancy letters, and with one script in each word."""
    runs = _RUN.finditer(types)
    return "".join([_fold_word(text[run.start() : run.end()], run[0], lexicon) for run in runs])


def _fold_word(word: str, types: str, lexicon: Lexicon) -> str:
    if len(word) <= _LONGEST_COMPOSED:
        word = unicodedata.normalize("NFC", word)
    if word.lower() in lexicon.marked:
        return word.lower()
    folded, foreign = word.translate(FOLDS), sum(map(types.count, "oum"))
    # Fancy-font sites spell whole words from several scripts, or from Cherokee.
    scripts = set(map(script_of, filter(str.isalnum, word))) if foreign else set()
    if not foreign or ("a" not in types and len(scripts) < 2 and "CHEROKEE" not in scripts):
        return folded
    latin, cyrillic = word.translate(TO_LATIN), word.translate(TO_CYRILLIC)
    if latin in lexicon.counts:
        return latin
    mostly_foreign = foreign > types.count("a")
    completed = "a" in types and "a" not in cyrillic.translate(CHAR_TYPES)
    if (mostly_foreign and completed) or lexicon.frequencies.is_foreign(cyrillic):
        return cyrillic
    return latin if "a" in types and (latin.isascii() or not mostly_foreign) else folded


def _align(words: list[str], typed: str) -> Iterator[Span]:
    """Where each word was typed, by the fewest edits that turn the one into the other."""
    from rapidfuzz.distance import Levenshtein

    origins = [at for at, char in enumerate(typed) for _ in FOLDS[ord(char)]]
    letters, places = typed.translate(FOLDS).rstrip(_AFTER_A_WORD + "-"), []
    for _, start, end, first, last in Levenshtein.opcodes("".join(words), letters).as_list():
        places += [origins[max(min(first + n, last - 1), 0)] for n in range(end - start)]
    places.append(len(typed))
    types = typed.translate(CHAR_TYPES)
    for start, end in pairwise(accumulate(map(len, words), initial=0)):
        rest = _REST_OF_WORD.match(types, places[end - 1] + 1, places[end])  # stretched, or marks
        yield places[start], rest.end() if rest else places[end - 1] + 1
