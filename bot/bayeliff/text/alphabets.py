"""Undo disguises that borrow from another script, and leave real writing in that script alone."""

import re
import unicodedata

from bayeliff.text.characters import FOLDS, SHAPES, CharacterTable, look_alikes, script_of
from bayeliff.text.lexicon import Lexicon

_INVISIBLE = "\N{WORD JOINER}"
# A word, or single letters with punctuation between them.
_RUN = re.compile(r"(?:[aou]i*+[pk]++){2,}[aou]i*+(?![aoud])|[aoudmik]+")
_STRAY_MARKS = re.compile(r"(?<=[ad])[im]+")
_MARKED_LETTER = re.compile(r"[ou]i+")
# Read as Latin by shape, though Unicode's list of look-alikes does not pair them so.
_LOOSE_TWINS = {
    "\N{CYRILLIC SMALL LETTER PE}": "n",
    "\N{CYRILLIC SMALL LETTER YA}": "r",
    "\N{CYRILLIC SMALL LETTER SHA}": "w",
    "\N{CYRILLIC SMALL LETTER GHE WITH STROKE}": "f",
    "\N{CYRILLIC SMALL LETTER KOMI DJE}": "d",
    "\N{CYRILLIC SMALL LETTER KA}": "k",
    "\N{GREEK SMALL LETTER KAPPA}": "k",
    "\N{CYRILLIC SMALL LETTER EM}": "m",
    "\N{GREEK SMALL LETTER BETA}": "b",
    "\N{GREEK SMALL LETTER EPSILON}": "e",
    "\N{GREEK SMALL LETTER MU}": "u",
    "\N{GREEK SMALL LETTER OMEGA}": "w",
    "\N{CYRILLIC CAPITAL LETTER BYELORUSSIAN-UKRAINIAN I}": "i",
    "\N{CYRILLIC LETTER PALOCHKA}": "i",
    "\N{GREEK CAPITAL LETTER IOTA}": "i",
}
_CYRILLIC_DIGITS = str.maketrans(
    "0346",
    "\N{CYRILLIC SMALL LETTER O}\N{CYRILLIC SMALL LETTER ZE}"
    "\N{CYRILLIC SMALL LETTER CHE}\N{CYRILLIC SMALL LETTER BE}",
)
_RUSSIAN_LETTER = re.compile("[\N{CYRILLIC CAPITAL LETTER A}-\N{CYRILLIC SMALL LETTER YA}]")
_ACCENTED = re.compile(
    "[\N{LATIN CAPITAL LETTER A WITH GRAVE}-\N{LATIN SMALL LETTER Z WITH CARON}]"
)
# One syllable with a letter that only Vietnamese has: there the marks tell words apart.
_VIETNAMESE_LETTER = re.compile(
    "[\N{LATIN SMALL LETTER A WITH DOT BELOW}-\N{LATIN SMALL LETTER Y WITH TILDE}"
    "\N{LATIN SMALL LETTER O WITH HORN}\N{LATIN SMALL LETTER U WITH HORN}]"
)
_VIETNAMESE_SYLLABLE = re.compile(
    r"(?!yo)(?:[cgknpt]h|ngh?|tr|[bcdghklmnqrstvx])?[aeiouy]{1,3}(?:[cn]h|ng|[cmnpt])?"
)


def _latin_twin(char: str) -> str:
    if SHAPES[ord(char)] not in "ou":
        return char
    base = unicodedata.normalize("NFKD", char)[0]
    for form in (base, base.lower(), base.upper()):
        if form in _LOOSE_TWINS:
            return _LOOSE_TWINS[form]
        for twin in look_alikes(form):
            if len(letter := twin.translate(FOLDS)) == 1 and "a" <= letter <= "z":
                return letter
    return char


def _cyrillic_twin(char: str) -> str:
    twins = look_alikes(char) if SHAPES[ord(char)] == "a" else []
    return next(filter(_RUSSIAN_LETTER.fullmatch, twins), char)


_TO_LATIN = CharacterTable(_latin_twin)
_TO_CYRILLIC = CharacterTable(_cyrillic_twin)


def unmix(text: str, shape: str, lexicon: Lexicon) -> str:
    """Give each mixed-script word one script. The length does not change."""
    chars = list(text)
    for run in _RUN.finditer(shape):
        start, end = run.span()
        chars[start:end] = _settle_marks(_one_script(text[start:end], run[0], lexicon))
    return "".join(chars)


def _one_script(word: str, shape: str, lexicon: Lexicon) -> str:
    if "a" not in shape:
        return _latin_if_posing(_without_digits(word, lexicon), lexicon)
    foreign = shape.count("o") + shape.count("u")
    if not foreign:
        return word
    latin, cyrillic = word.translate(_TO_LATIN), word.translate(_TO_CYRILLIC)
    folded = latin.translate(FOLDS)
    mostly_cyrillic = foreign > shape.count("a") and "a" not in cyrillic.translate(SHAPES)
    is_russian = lexicon.frequencies.is_foreign(cyrillic.translate(FOLDS))
    if (mostly_cyrillic or is_russian) and folded not in lexicon.counts:
        return cyrillic
    return latin if folded.isascii() or foreign < shape.count("a") else word


def _without_digits(word: str, lexicon: Lexicon) -> str:
    """Read digits as the Cyrillic letters that they resemble, if that makes a word."""
    letters = word.translate(_CYRILLIC_DIGITS)
    if letters == word or len(_RUSSIAN_LETTER.findall(word)) < 3:
        return word
    return letters if lexicon.frequencies.is_foreign(letters.translate(FOLDS)) else word


def _latin_if_posing(word: str, lexicon: Lexicon) -> str:
    """Fancy-font sites spell whole words from several scripts, or from Cherokee."""
    scripts = set(map(script_of, filter(str.isalpha, word)))
    if len(scripts) < 2 and "CHEROKEE" not in scripts:
        return word
    latin = word.translate(_TO_LATIN)
    return latin if latin.translate(FOLDS) in lexicon.counts else word


def _settle_marks(word: str) -> str:
    """Hide another script's marks on Latin letters, and compose those that a letter needs."""
    shape, chars = word.translate(SHAPES), list(word)
    for marks in _STRAY_MARKS.finditer(shape):
        chars[marks.start() : marks.end()] = _INVISIBLE * len(marks[0])
    for letter in _MARKED_LETTER.finditer(shape):
        at = letter.start()
        chars[at] = unicodedata.normalize("NFC", word[at : at + 2])[0]
    return "".join(chars)


def keep_foreign(word: str, typed: str, lexicon: Lexicon) -> str:
    """Take back a repair if the accents show that the word is simply of another language."""
    if typed.isascii():
        return word
    if typed.lower() in lexicon.marked:
        return typed.lower()
    plain = typed.translate(FOLDS)
    if plain in lexicon.slips and _ACCENTED.search(typed):
        return plain
    if not _VIETNAMESE_SYLLABLE.fullmatch(plain):
        return word
    marked = unicodedata.normalize("NFC", typed[: 3 * len(plain)].lower())
    is_vietnamese = len(marked) == len(plain) and _VIETNAMESE_LETTER.search(marked)
    return marked if is_vietnamese and marked.isalpha() else word
