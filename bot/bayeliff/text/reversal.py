"""Text that is typed backwards: under a right-to-left override, or upside down."""

import re

from bayeliff.text.characters import SEAM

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

Span = tuple[int, int]


def turn_back(text: str) -> tuple[str, list[Span]]:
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
