"""Read a folded run of letters, digits and punctuation: does a sign split words or hide in one?"""

import re
from collections.abc import Sequence
from itertools import pairwise

from bayeliff.text.characters import SEAM
from bayeliff.text.lexicon import Lexicon
from bayeliff.text.spelling import (
    TO_LETTERS,
    decode,
    decode_unknown,
    read_letters,
    respell,
    split_spelled,
)

Found = tuple[str, int, int]  # a word, its start and its end

_OPENERS = "\"'[<>.,:;?-_~=/\\^)`#&%"
_CLOSERS = "\"'[]{}()<>.,:;?!-_~=/\\^`|"
_ALNUM = r"[^\0-/:-`{-\x7f]"  # folded text has only ASCII punctuation
_WORD = rf"{_ALNUM}++(?:'(?!\d){_ALNUM}++)*+"
_PIECE = re.compile(rf"\d+(?:[.,:]\d+)+(?![a-z])|{_WORD}")
_LONE_PIECE = re.compile(rf"[{re.escape(_OPENERS)}]*+({_WORD})[{re.escape(_CLOSERS)}]*+")
_GROUP = re.compile(rf"(?:{_ALNUM}+|[@$!*|+']|(?<=\d)[.,:](?=\d))+")
_LONE_SIGN = re.compile(rf"(?<![^_.-])(?:[@$*]|!(?=[_.-]))(?![^_.-])|{_ALNUM}+")
_TWO_IN_A_ROW = re.compile(_ALNUM * 2)
_NUMBERED = re.compile(r"([a-z]{4,})\d+")
# Without the apostrophe these would be other words.
_KEEP_APOSTROPHE = {"he'll", "i'd", "i'll", "she'd", "she'll", "we'd", "we'll", "we're", "who're"}


def read_cluster(text: str, lexicon: Lexicon) -> list[Found]:
    if text.isalnum():
        return _read_piece(text, 0, lexicon)
    if lone := _LONE_PIECE.fullmatch(text):
        return _read_piece(lone[1], lone.start(1), lexicon)
    pieces = _PIECE.findall(text)
    return (
        _read_across(SEAM, text, pieces, lexicon)
        or _read_spelled(text, lexicon)
        or _read_decoded(text, 0, lexicon)
        or _read_across("*", text, pieces, lexicon)
        or _read_glued(text, pieces, lexicon)
        or [found for group in _GROUP.finditer(text) for found in _read_group(group, lexicon)]
    )


def relocate(words: list[Found], places: Sequence[int]) -> list[Found]:
    """Move spans to the text that the letters came from: letter `i` stood at `places[i]`."""
    return [(word, places[start], places[end - 1] + 1) for word, start, end in words]


def _are_words(pieces: list[str], lexicon: Lexicon) -> bool:
    return all(piece in lexicon.parts for piece in pieces)


def _read_across(seam: str, text: str, pieces: list[str], lexicon: Lexicon) -> list[Found]:
    """Markup inside a word is not seen, but between whole words it still parts them."""
    if seam not in text:
        return []
    joined = "".join(pieces)
    if len(pieces) > 1 and joined not in lexicon.counts and _are_words(pieces, lexicon):
        return []
    if seam != SEAM and not joined.isalpha():
        return []  # 2*3
    places = [place for place, char in enumerate(text) if char != seam]
    return relocate(read_cluster(text.replace(seam, ""), lexicon), places)


def _read_spelled(text: str, lexicon: Lexicon) -> list[Found]:
    """Read `i.d.i.o.t`, and spaced letters, which arrive as `i-d-i-o-t`."""
    if _TWO_IN_A_ROW.search(text) or len(signs := list(_LONE_SIGN.finditer(text))) < 3:
        return []
    whole = _read_signs(signs, lexicon)
    if all(len(word) > 1 and word in lexicon.common for word, _, _ in whole):
        return whole
    return [
        found
        for run in _cut_at_wide_gaps(signs)
        for found in _read_signs(run, lexicon) or _as_typed(run)
    ]


def _cut_at_wide_gaps(signs: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    letter_gap = min(right.start() - left.end() for left, right in pairwise(signs))
    runs = [signs[:1]]
    for left, right in pairwise(signs):
        if right.start() - left.end() > letter_gap:
            runs.append([])
        runs[-1].append(right)
    return runs


def _as_typed(signs: list[re.Match[str]]) -> list[Found]:
    return [(sign[0], *sign.span()) for sign in signs if sign[0].isalnum()]


def _read_signs(signs: list[re.Match[str]], lexicon: Lexicon) -> list[Found]:
    typed = "".join(sign[0] for sign in signs)
    places = [sign.start() for sign in signs]
    if not typed.isalpha() and (word := decode(typed, lexicon)):
        return relocate([(word, 0, len(typed))], places)
    letters = typed.translate(TO_LETTERS)
    if not letters.isalpha() or sum(map(str.isalpha, typed)) * 3 < len(typed) * 2:
        return []
    words = _lay_out(split_spelled(letters, lexicon), 0)
    if letters != typed and not all(word in lexicon.common for word, _, _ in words):
        return []
    return relocate([(respell(word, lexicon), start, end) for word, start, end in words], places)


def _read_decoded(text: str, at: int, lexicon: Lexicon) -> list[Found]:
    """Read the text as one word with signs for letters, with its edge signs or without."""
    start = len(text) - len(text.lstrip(_OPENERS))
    core = text[start:].rstrip(_CLOSERS)
    inner = core.lstrip("(!|+@{")
    if len(inner) > 2 and inner in lexicon.common:
        return []  # (lit) and @hole hide nothing
    end = at + start + len(core)
    for typed in (core,) if inner == core else (core, inner):
        if not typed.isalpha() and (word := decode(typed, lexicon)):
            return [(word, end - len(typed), end)]
    return []


def _read_glued(text: str, pieces: list[str], lexicon: Lexicon) -> list[Found]:
    """Join `id.iot`, whose pieces are scraps and whose whole is rude."""
    joined = "".join(pieces)
    word = lexicon.slips.get(joined, joined) if len(joined) > 5 else joined
    if word not in lexicon.rude or len(pieces) < 2 or len(word) < 4 or _are_words(pieces, lexicon):
        return []
    return [(word, text.index(pieces[0]), text.rindex(pieces[-1]) + len(pieces[-1]))]


def _read_group(group: re.Match[str], lexicon: Lexicon) -> list[Found]:
    text, at = group[0], group.start()
    if text.isalnum():
        return _read_piece(text, at, lexicon)
    if decoded := _read_decoded(text, at, lexicon):
        return decoded
    if word := decode_unknown(text.rstrip("!")):
        return _read_piece(word, at, lexicon)
    pieces = _PIECE.finditer(text)
    return [found for m in pieces for found in _read_piece(m[0], at + m.start(), lexicon)]


def _read_piece(piece: str, at: int, lexicon: Lexicon) -> list[Found]:
    """Read letters and digits that no punctuation parts."""
    end = at + len(piece)
    if piece in lexicon.counts or piece in _KEEP_APOSTROPHE or piece.isdigit():
        return [(piece, at, end)]
    if "'" in piece:
        word = piece.replace("'", "")
        return [(word if word.isalpha() else decode(word, lexicon) or word, at, end)]
    if not piece.isalpha():
        return _read_with_digits(piece, at, lexicon)
    words = read_letters(piece, lexicon)
    return _lay_out(words, at) if len(words) > 1 else [(words[0], at, end)]


def _read_with_digits(piece: str, at: int, lexicon: Lexicon) -> list[Found]:
    if word := decode(piece, lexicon):
        return [(word, at, at + len(piece))]
    if word := decode_unknown(piece):
        return _read_piece(word, at, lexicon)
    if (numbered := _NUMBERED.fullmatch(piece)) and numbered[1] in lexicon.rude:
        return _lay_out([numbered[1], piece[numbered.end(1) :]], at)
    return [(piece, at, at + len(piece))]


def _lay_out(words: list[str], at: int) -> list[Found]:
    """Spans for words that follow each other with no gap."""
    return [(word, at, at := at + len(word)) for word in words]
