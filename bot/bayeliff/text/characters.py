"""What each character is, and what it reads as.

A text's *shape* has one letter for each of its characters, so a pattern matched on the shape
gives spans into the text:

    a  Latin letter, however fancy      d  digit             i  invisible, or a stacked mark
    o  letter of another cased script   s  symbol that can   m  mark that its script needs
    u  letter of an uncased script         be a letter       k  seam: markup that may split a word
    c  Chinese, kana or Hangul          '  apostrophe        e  emoji
    t  Thai, Lao, Khmer or Burmese      p  other punctuation r  regional indicator
    v  vowel written before a `t`          (space) any space
"""

import string
import unicodedata
from collections.abc import Callable

from bayeliff.text.unicode_data import latin_letters, simplified_forms, unicode_kind

SEAM = "`"
MAX_REMEMBERED = 30_000
# Chinese, Japanese and Korean characters come from here on.
FIRST_SYLLABLE = "\N{CJK RADICAL REPEAT}"

_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_APOSTROPHES = (
    "\N{RIGHT SINGLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"
    "\N{MODIFIER LETTER APOSTROPHE}\N{ACUTE ACCENT}"
)
_STAND_INS = {
    **dict.fromkeys(_APOSTROPHES, "'"),
    "\N{INVERTED EXCLAMATION MARK}": "!",
    "\N{EURO SIGN}": "e",
    "\N{CENT SIGN}": "c",
    "\N{SECTION SIGN}": "$",
    "\N{ASTERISK OPERATOR}": "*",
    "\N{HEAVY LARGE CIRCLE}": "o",
    "\N{HEAVY DOLLAR SIGN}": "$",
    # Korean letters that stand alone would otherwise become parts of the syllable before them.
    **{chr(code): chr(code) for code in range(0x3131, 0x318F)},
}
# Letters that writers swap freely, and that a dodger swaps on purpose.
_VARIANTS = {
    unicodedata.lookup(f"{script} {variant}"): unicodedata.lookup(f"{script} {usual}")
    for script, variants in {
        "ARABIC LETTER": {
            "ALEF WITH HAMZA ABOVE": "ALEF",
            "ALEF WITH HAMZA BELOW": "ALEF",
            "ALEF WITH MADDA ABOVE": "ALEF",
            "ALEF WASLA": "ALEF",
            "ALEF MAKSURA": "YEH",
            "FARSI YEH": "YEH",
            "TEH MARBUTA": "HEH",
            "HEH GOAL": "HEH",
            "HEH DOACHASHMEE": "HEH",
            "KEHEH": "KAF",
            "SWASH KAF": "KAF",
        },
        "CYRILLIC SMALL LETTER": {"IO": "IE"},
        "DEVANAGARI SIGN": {"CANDRABINDU": "ANUSVARA"},
    }.items()
    for variant, usual in variants.items()
}
_NUKTA = "\N{DEVANAGARI SIGN NUKTA}"
_ASCII_KINDS = {
    **dict.fromkeys(map(chr, range(128)), "i"),
    **dict.fromkeys(string.punctuation, "p"),
    **dict.fromkeys(string.ascii_letters, "a"),
    **dict.fromkeys(string.digits, "d"),
    **dict.fromkeys("@$!*", "s"),
    "'": "'",
    SEAM: "k",
}


class CharacterTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, work_out: Callable[[str], str]) -> None:
        self._work_out = work_out

    def __missing__(self, code: int) -> str:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        value = self[code] = self._work_out(chr(code))
        return value


def _plain(char: str) -> str:
    """The ordinary character behind a full-width, mathematical or circled one."""
    plain = _STAND_INS.get(char) or unicodedata.normalize("NFKC", char)
    return plain if len(plain) == 1 else char


def _kind(char: str) -> str:
    if char.isspace():
        return " "
    plain = _plain(char)
    return _ASCII_KINDS.get(plain) or unicode_kind(plain)


def _fold(char: str) -> str:
    kind, plain = SHAPES[ord(char)], _plain(char)
    if kind in "ik":
        return SEAM if kind == "k" else ""
    if plain.isascii():
        return plain.lower()
    if kind in "ar":
        return latin_letters(plain) or plain.lower()
    if kind == "c":
        return simplified_forms().get(plain) or plain.translate(_KATAKANA_TO_HIRAGANA)
    if kind in "pe ":
        return "-"
    if _NUKTA in (parts := unicodedata.normalize("NFD", plain)):
        return parts.replace(_NUKTA, "")
    return _VARIANTS.get(plain.casefold(), plain.casefold())


SHAPES = CharacterTable(_kind)
# Folding leaves only ASCII punctuation, so whatever else is not ASCII belongs to a word.
FOLDS = CharacterTable(_fold)
