"""Read a folded run of letters, digits and punctuation: does a sign split words or hide in one?"""

import re
from collections.abc import Sequence

from bayeliff.text.characters import SEAM
from bayeliff.text.lexicon import Lexicon
from bayeliff.text.segmenting import split_run_together, split_spelled
from bayeliff.text.spelling import TO_LETTERS, decode, decode_unknown, respell

Found = tuple[str, int, int]  # a word, its start and its end

_PIECE = re.compile(r"\d+(?:[.,:]\d+)+(?![a-z])|[^\0-/:-`{-\x7f]+(?:'[^\0-@\[-`{-\x7f]+)*")
_GROUP = re.compile(r"(?:[^\0-/:-`{-\x7f]|[@$!*|+']|(?<=\d)[.,:](?=\d))+")
_LONE_SIGN = re.compile(r"(?<![^_.-])(?:[@$*]|!(?=[_.-]))(?![^_.-])|[^\0-/:-`{-\x7f]+")
_NUMBERED = re.compile(r"([a-z]{4,})\d+")
_OPENERS = "\"'[<>.,:;?-_~=/\\^)`#&%"
_CLOSERS = "\"'[]{}()<>.,:;?!-_~=/\\^`|"
# Without the apostrophe these would be other words.
_KEEP_APOSTROPHE = frozenset("he'll i'd i'll she'd she'll we'd we'll we're who're".split())


def read_cluster(text: str, lexicon: Lexicon) -> list[Found]:
    if text.isalpha():
        return _read_piece(text, 0, lexicon)
    pieces = list(_PIECE.finditer(text))
    if len(pieces) == 1 and pieces[0][0] == text.lstrip(_OPENERS).rstrip(_CLOSERS):
        return _read_piece(pieces[0][0], pieces[0].start(), lexicon)
    return (
        _read_across(SEAM, text, pieces, lexicon)
        or _read_spelled(text, lexicon)
        or _read_decoded(text, 0, lexicon)
        or _read_across("*", text, pieces, lexicon)
        or _read_glued(pieces, lexicon)
        or [found for group in _GROUP.finditer(text) for found in _read_group(group, lexicon)]
    )


def relocate(words: list[Found], places: Sequence[int]) -> list[Found]:
    """Move spans to the text that the letters came from: letter `i` stood at `places[i]`."""
    return [(word, places[start], places[end - 1] + 1) for word, start, end in words]


def _are_words(pieces: list[re.Match[str]], lexicon: Lexicon) -> bool:
    return all(len(piece[0]) > 1 and piece[0] in lexicon.common for piece in pieces)


def _read_across(
    seam: str, text: str, pieces: list[re.Match[str]], lexicon: Lexicon
) -> list[Found]:
    """Markup inside a word is not seen, but between whole words it still parts them."""
    if seam not in text:
        return []
    joined = "".join(piece[0] for piece in pieces)
    if len(pieces) > 1 and joined not in lexicon.counts and _are_words(pieces, lexicon):
        return []
    if seam != SEAM and not joined.isalpha():
        return []  # 2*3
    places = [place for place, char in enumerate(text) if char != seam]
    return relocate(read_cluster(text.replace(seam, ""), lexicon), places)


def _read_spelled(text: str, lexicon: Lexicon) -> list[Found]:
    """Read `i.d.i.o.t`, and spaced letters, which arrive as `i_d_i_o_t`."""
    signs = list(_LONE_SIGN.finditer(text))
    typed = "".join(sign[0] for sign in signs)
    if len(signs) < 3 or len(typed) > len(signs):
        return []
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
    if inner.isalpha() and inner in lexicon.common:
        return []  # (lit) and @hole hide nothing
    for typed, offset in {core: 0, inner: len(core) - len(inner)}.items():
        if typed and not typed.isalpha() and (word := decode(typed, lexicon)):
            return [(word, at + start + offset, at + start + len(core))]
    return []


def _read_glued(pieces: list[re.Match[str]], lexicon: Lexicon) -> list[Found]:
    """Join `id.iot`, whose pieces are scraps and whose whole is rude."""
    joined = "".join(piece[0] for piece in pieces)
    if len(pieces) < 2 or len(joined) < 4 or _are_words(pieces, lexicon):
        return []
    word = respell(joined, lexicon) if joined.isalpha() and len(joined) > 5 else joined
    return [(word, pieces[0].start(), pieces[-1].end())] if word in lexicon.rude else []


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
    word = respell(piece, lexicon)
    if word != piece:
        return [(word, at, end)]
    return _lay_out(split_run_together(piece, lexicon), at)


def _read_with_digits(piece: str, at: int, lexicon: Lexicon) -> list[Found]:
    if word := decode(piece, lexicon):
        return [(word, at, at + len(piece))]
    if word := decode_unknown(piece):
        return _read_piece(word, at, lexicon)
    if (numbered := _NUMBERED.fullmatch(piece)) and numbered[1] in lexicon.rude:
        return _lay_out([numbered[1], piece[numbered.end(1) :]], at)
    return _lay_out([piece], at)


def _lay_out(words: list[str], at: int) -> list[Found]:
    """Spans for words that follow each other with no gap."""
    return [(word, at, at := at + len(word)) for word in words]
