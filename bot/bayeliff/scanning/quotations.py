"""Telling a member's own words from those that they quote, by the marks alone."""

import re

from bayeliff.text.links import LETTER

_DOUBLE = '"“”„«»「」『』《》'
_SINGLE = "'\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
_QUOTATION = re.compile(
    rf"""
      ^\ *> (?: >>\ (?s:.*) | [\ \w].* )  # the rest of the message, or of the line
    | ` [^`]++ `
    | (?<!\d) [{_DOUBLE}] [^{_DOUBLE}]++ [{_DOUBLE}]  # after a digit, it means inches
    | (?<!{LETTER}) [{_SINGLE}] (?: [^{_SINGLE}] | (?<={LETTER}).(?={LETTER}) )++ [{_SINGLE}]
    """,
    re.VERBOSE | re.MULTILINE,
)


def own_words(text: str) -> str:
    """The text without its quotations and code."""
    return _QUOTATION.sub(" ", text)
