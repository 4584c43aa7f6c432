"""Telling a member's own words from those that they quote, by the marks alone."""

import re

from bayeliff.text.links import LETTER

_DOUBLE = '"“”„«»「」『』《》'
_SINGLE = "'\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
_INNER = rf"\s [{_DOUBLE}] {LETTER} [^{_DOUBLE}]*+ [{_DOUBLE}]"  # a quotation within another
_QUOTATION = re.compile(
    rf"""
      ^\ *> (?: >>\ (?s:.*) | (?: [\ *] | [^\W_] ).* )  # the rest of the message, or of the line
    | ``` (?s:.+?) ``` | ` [^`]++ `
    | (?<!\d) [{_DOUBLE}] (?: {_INNER} | [^{_DOUBLE}] )++ [{_DOUBLE}]  # 15" means inches
    | (?<!{LETTER}) [{_SINGLE}] (?![()])  # :'( is a face
      (?: [^{_SINGLE}] | (?<={LETTER}).(?={LETTER}) )++ [{_SINGLE}]
    """,
    re.VERBOSE | re.MULTILINE,
)


def own_words(text: str) -> str:
    """The text without its quotations and code."""
    return _QUOTATION.sub(" ", text)
