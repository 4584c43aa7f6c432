"""Cut a message into chunks that can each be read without their neighbours."""

import re
from collections.abc import Iterator

from bayeliff.errors import BayeliffError
from bayeliff.text.characters import SEAM, SHAPES
from bayeliff.text.markup import clear_code, clear_emphasis
from bayeliff.text.reversal import turn_back

MAX_LENGTH = 20_000
WIDE_STOPS = (
    "\N{IDEOGRAPHIC FULL STOP}\N{HALFWIDTH IDEOGRAPHIC FULL STOP}"
    "\N{FULLWIDTH EXCLAMATION MARK}\N{FULLWIDTH QUESTION MARK}"
)
CUTS = WIDE_STOPS + "\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}"
_CHUNK = re.compile(rf"[^\s{CUTS}]+[{CUTS}]*|[{CUTS}]+|\n")

# Three lone letters in a row, or two lone Chinese or Korean characters, in the text's shape.
_LONE = r"[ik]*+[aodsr][ik]*+"
_SPACED = re.compile(
    rf"(?<![^ ])[p']*+(?:{_LONE}(?:p? ++(?:p ++)?{_LONE}){{2,}}|c(?: c)+)(?=[ps'e]*+(?![^ ]))"
)
_SPACE = re.compile(r"\s")
# Fits wherever _SPACED does in plain text. It starts with a literal, which makes it quick.
_may_be_spaced = re.compile(r" [^ ][^ a-zA-Z0-9]? +[^ ](?![a-zA-Z0-9])").search


class TextTooLongError(BayeliffError, ValueError):
    """The text is longer than MAX_LENGTH."""


def split_chunks(text: str) -> list[str]:
    """The chunks of a message, for `read_chunk`."""
    if not text.isascii():  # a phone's keyboard curls its apostrophes, which read the same
        text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if (
        text.isascii()
        and len(text) <= MAX_LENGTH
        and text.isprintable()
        and "`" not in text
        and "*" not in text
        and "||" not in text
        and not _may_be_spaced(text)
    ):
        return text.lower().split()  # which reads the same, and is more often in a cache
    return _CHUNK.findall(_rewrite(text))


def locate_chunks(text: str) -> Iterator[tuple[int, str]]:
    """The same chunks, each with its offset in the text."""
    return ((chunk.start(), chunk[0]) for chunk in _CHUNK.finditer(_rewrite(text)))


def _rewrite(text: str) -> str:
    """Settle all that reaches across a space, without changing the text's length."""
    if len(text) > MAX_LENGTH:
        raise TextTooLongError(
            f"The text has {len(text):,} characters and the limit is {MAX_LENGTH:,}. "
            "Split it into shorter messages."
        )
    text = turn_back(text)[0]
    if "`" in text:
        text = clear_code(text)
    if "*" in text:
        text = clear_emphasis(text)
    text = text.replace("||", SEAM * 2).replace("\N{HAIR SPACE}", SEAM)
    return _tie_spaced_letters(text)


def _tie_spaced_letters(text: str) -> str:
    """Make `i d i o t` the single chunk `i-d-i-o-t`."""
    parts: list[str] = []
    done = 0
    for run in _SPACED.finditer(text.translate(SHAPES)):
        parts += text[done : run.start()], _SPACE.sub("-", text[run.start() : run.end()])
        done = run.end()
    return "".join(parts) + text[done:]
