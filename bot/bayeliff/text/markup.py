"""Cut a message into chunks that can each be read without their neighbours.

Shapes, markup, code, reversed text and spaced letters are settled here. Every rewrite keeps the
text's length, so offsets stay true.
"""

import re
from operator import itemgetter

from bayeliff.errors import BayeliffError
from bayeliff.text.characters import CHAR_TYPES, SEAM
from bayeliff.text.shapes import may_have_shapes, shapes

Span = tuple[int, int]

MAX_LENGTH = 20_000
WIDE_STOPS = (
    "\N{IDEOGRAPHIC FULL STOP}\N{HALFWIDTH IDEOGRAPHIC FULL STOP}"
    "\N{FULLWIDTH EXCLAMATION MARK}\N{FULLWIDTH QUESTION MARK}"
)
CUTS = WIDE_STOPS + "\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}"
_CHUNK = re.compile(rf"[^\s{CUTS}]+[{CUTS}]*|[{CUTS}]+|\n")

# Three lone letters in a row, or two lone Chinese or Korean characters, in the text's types.
_LONE = r"[ik]*+[aodsr][ik]*+"
_SPACED = re.compile(
    rf" [p']*+(?:{_LONE}(?:p? ++(?:p ++)?{_LONE}){{2,}}|c(?: c)+)(?=[ps'e]*+(?![^ ]))"
)
_SPACE = re.compile(r"\s")
# Fits wherever _SPACED does in plain text. It starts with a literal, which makes it quick.
_may_be_spaced = re.compile(r" [^ ][^ a-zA-Z0-9]? +[^ ](?![a-zA-Z0-9])").search

_BLANKED_TARGET = re.compile(r"\]\(<? +>?\)?")
_SEAMS = re.compile(r"~~|__|\\(?=[*_~|`])|\x1b\[[\d;]*m")  # the last colours text in a code block
_TAG = re.compile(r"<(?:@[!&]?\d+|#\d+|a?:\w{1,32}:\d+|t:-?\d+(?::\w)?|id:\w+|/[\w-]+:\d+)>")
_EMPHASIS = re.compile(r"(?<![^\s(|~_])(\*{1,3})(?=[^\s*])([^*\n]++)(?<=\S)\1(?!\*)")

# Discord does not show the language after an opening fence, unless the fence holds nothing else.
_CODE = re.compile(r"(?as)(```(?:[\w+#-]{1,12}\n(?!\s*```))?)(.+?)(```)|(`)([^`]+)(`)")
_CODE_SIGN = re.compile(
    r"""
      \w\( | \w\[ | \w::\w | [{}] | ^\s*(?:\#|//|/\*)
    | [\w\])]\ ?[-+*/:!=<>]?=\ ?[\w"'\[(-] | [-=]> | && | </\w | \s--?[A-Za-z0-9] | \$\(
    | [A-Za-z0-9]{2}[._][A-Za-z]{2}
    | ^\s*(?:import|from|def|class|return|raise|sudo|git|killall|pkill|\#include|\$)\s
    """,
    re.VERBOSE | re.ASCII,
)
# Inside code, three words in a row are prose, as is anything said to "you" or in CJK.
_PROSE = re.compile(
    r"""
      (?<![\w.$'-]) (?: (?:you|u|ur|your)\ | WORD GAP WORD GAP ) WORD (?: GAP WORD )*
    | [\u2e80-\ud7a3]{3,}
    """.replace("WORD", r"[^\W\d_]++(?:'[a-z]++)?+(?![\w(\[]|\.\w)").replace(
        "GAP", r",?\ ++(?:[|*~]++\ ++)?"
    ),
    re.VERBOSE | re.IGNORECASE,
)
_LINE = re.compile(r".+")

_OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}"
_OVERRIDDEN = f"(?<={_OVERRIDE})[^\N{POP DIRECTIONAL FORMATTING}\n]+"

_TURNED = dict(zip("ɐɔǝəɟƃɓɥᴉıɾʞɯɹʇʌʍʎʃן˙¡¿", "aceefgghiijkmrtvwyll.!?", strict=True))
_PLAIN = dict(zip("qpdbunloszx", "bdpqnuloszx", strict=True))
_UPRIGHT = str.maketrans(_TURNED | _PLAIN)
# Turkish, Azerbaijani, Spanish and Hebrew have the others.
_TELLING = re.compile("[ɐɔǝɟƃɥᴉɾʞɯɹʇʌʍʎ]")
_WORD = f"[{''.join(_TURNED | _PLAIN)}',]++"
_UPSIDE_DOWN = re.compile(rf"(?<!\w){_WORD}(?!\w)(?: ++{_WORD}(?!\w))*+")
_LEAST_TELLING = 2

_may_be_reversed = re.compile(f"{_OVERRIDE}|{_TELLING.pattern}").search


class TextTooLongError(BayeliffError, ValueError):
    """The text is longer than MAX_LENGTH."""


def split_chunks(text: str) -> list[str]:
    """The chunks of a message, for `read_chunk`."""
    if len(text) > MAX_LENGTH or (may_have_shapes(text) and shapes(text)):
        return [chunk for chunk, _, _ in locate_chunks(text)[0]]
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # so a phone's text can be ASCII
    if text.isascii():
        text = text.lower()  # which reads the same, and is how the starter lists its chunks
        has_markup = "`" in text or "*" in text or "||" in text or "](" in text
        line = text.replace("\n", " ")
        if not has_markup and line.isprintable() and not _may_be_spaced(line):
            return text.split() if line == text else _CHUNK.findall(text)
    return _CHUNK.findall(_rewrite(text)[0])


def locate_chunks(text: str) -> tuple[list[tuple[str, int, int]], list[Span]]:
    """The chunks with their spans, and the stretches that were typed backwards.

    A shape is the chunk " <its name>", which nobody can type.
    """
    if len(text) > MAX_LENGTH:
        raise TextTooLongError(
            f"The text has {len(text):,} characters and the limit is {MAX_LENGTH:,}. "
            "Split it into shorter messages."
        )
    for _, start, end in (found := shapes(text)):
        text = text[:start].ljust(end) + text[end:]
    text, turned = _rewrite(text)
    chunks = [(chunk[0], *chunk.span()) for chunk in _CHUNK.finditer(text)]
    chunks += [(f" <{name}>", start, end) for name, start, end in found]
    return sorted(chunks, key=itemgetter(1)), turned


def _rewrite(text: str) -> tuple[str, list[Span]]:
    """Settle all that reaches across a space."""
    text, turned = _turn_back(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    if "`" in text:
        text = _CODE.sub(_clear_block, text)
    if "*" in text:  # so that `**Plan A**` does not end in a masked word
        text = _EMPHASIS.sub(lambda m: SEAM * len(m[1]) + m[2] + SEAM * len(m[1]), text)
    if "](" in text:
        text = _BLANKED_TARGET.sub(_seam, text.replace("[", SEAM))
    text = text.replace("||", SEAM * 2).replace("\N{HAIR SPACE}", SEAM)
    return _tie_spaced_letters(text), turned


def clear_markup(chunk: str) -> str:
    """Turn marks that can split a word into seams, and blank mentions and custom emoji."""
    return _SEAMS.sub(_seam, _TAG.sub(_blank, chunk))


def _tie_spaced_letters(text: str) -> str:
    """Make `i d i o t` the single chunk `i-d-i-o-t`."""
    parts: list[str] = []
    done = 0
    for run in _SPACED.finditer(" " + text.translate(CHAR_TYPES)):  # a space is quick to search for
        start, end = run.start(), run.end() - 1
        parts += text[done:start], _SPACE.sub("-", text[start:end])
        done = end
    return "".join(parts) + text[done:]


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _seam(match: re.Match[str]) -> str:
    return SEAM * len(match[0])


def _clear_block(block: re.Match[str]) -> str:
    """Blank the code between backticks, and keep the prose there."""
    opening, code, closing = filter(None, block.groups())
    return re.sub("[^`\n]", " ", opening) + _LINE.sub(_clear_line, code) + closing


def _clear_line(line: re.Match[str]) -> str:
    if not _CODE_SIGN.search(line[0]):
        return line[0]
    kept = [" "] * len(line[0])
    for prose in _PROSE.finditer(line[0]):
        kept[prose.start() : prose.end()] = prose[0]
    return "".join(kept)


def _turn_back(text: str) -> tuple[str, list[Span]]:
    """The text as a reader sees it, at the same length, and the stretches that were reversed."""
    if not _may_be_reversed(text):
        return text, []
    spans: list[Span] = []

    def unreverse(match: re.Match[str]) -> str:
        spans.append(match.span())
        return match[0][::-1]

    def right(match: re.Match[str]) -> str:
        turned = len(_TELLING.findall(match[0])) >= _LEAST_TELLING
        return unreverse(match).translate(_UPRIGHT) if turned else match[0]

    text = re.sub(_OVERRIDDEN, unreverse, text).replace(_OVERRIDE, SEAM)
    return _UPSIDE_DOWN.sub(right, text), spans


def typed_span(start: int, end: int, reversed_spans: list[Span]) -> Span:
    """Where a word of the turned text stands in the text as it was typed."""
    for first, last in reversed(reversed_spans):
        if first <= start and end <= last:
            start, end = first + last - end, first + last - start
    return start, end
