"""Repair one word: symbols for letters, masks, stretching and slips.

A known word is never changed, and a guess needs more proof the less of the word it can see.
"""

import re
from itertools import product

from bayeliff.text.lexicon import Lexicon

MAX_WORD = 24
MAX_STRETCHES = 3
DOUBLE_LETTER_ODDS = 100  # "asssss" is "ass", although "as" is far commoner

_LETTERS_FOR = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "(": "c", "<": "c", "{": "ec", "*": "",
}  # fmt: skip
TO_LETTERS = str.maketrans({sign: letters[0] for sign, letters in _LETTERS_FOR.items() if letters})

_STRETCH = re.compile(r"([^\W\d])\1\1+")
_REPEAT = re.compile(r"(.)\1+")
_LETTER = re.compile(r"[a-z]")
# Quantities and model names: 53rd, 45s, a55, 4x4, 0x1f.
_NUMBER = re.compile(r"\$?[\d.,]+(?:[a-z]|st|nd|rd|th)?|\d\d+[a-z]+|[a-z]\d+|\d+[a-z]\d+|0x\w+")
_NUMBER_AT_AN_END = re.compile(r"\d+[a-z]+|[a-z]+\d+")
_SIGNS_INSIDE = re.compile(r"[0134$@]?[a-z]+(?:(?:[01345@$]|00|33)[a-z]+)+[0345$]?")
_ONE_ODD_SIGN = re.compile(r"[a-z]+(?:[^a-z/,']|[#%&@$!?*_-]{2,4})[a-z]+")


def respell(word: str, lexicon: Lexicon) -> str:
    """Undo stretching and slips in a word of letters."""
    if word in lexicon.counts:
        return word
    if _REPEAT.search(word) is None:
        return lexicon.slips.get(word, word)
    word = _unstretch(word, lexicon)
    if word in lexicon.counts:
        return word
    return lexicon.slips.get(word) or _undouble(word, lexicon) or word


def _unstretch(word: str, lexicon: Lexicon) -> str:
    """Cut each run of three or more to one letter or two, whichever makes the likelier word."""
    parts = _STRETCH.split(word)
    if len(parts) == 1:
        return word
    if not word.strip(word[0]):
        return word[:3]  # zzz, www and kkk are words of their own
    best, best_odds = "".join(parts), 0
    stretched = parts[1::2]
    if len(stretched) > MAX_STRETCHES:
        doubled = _STRETCH.sub(r"\1\1", word)
        return best if best in lexicon.counts else _undouble(doubled, lexicon) or best
    for lengths in product((1, 2), repeat=len(stretched)):
        parts[1::2] = map(str.__mul__, stretched, lengths)
        choice = "".join(parts)
        odds = lexicon.counts.get(choice, 0)
        if 2 in lengths and choice in lexicon.common:
            odds *= DOUBLE_LETTER_ODDS
        if odds > best_odds:
            best, best_odds = choice, odds
    return best


def _undouble(word: str, lexicon: Lexicon) -> str | None:
    """The rude word behind `stuupidd`, provided that the word has all its letters."""
    single = _REPEAT.sub(r"\1", word)
    rude = single if single in lexicon.rude else lexicon.slips.get(single)
    if rude is None or len(rude) < 4 or _REPEAT.sub(r"\1", rude) != single:
        return None
    return rude if all(word.count(letter) >= rude.count(letter) for letter in rude) else None


def decode(word: str, lexicon: Lexicon) -> str | None:
    """The known word that digits, symbols or masks stand in for, if there is one."""
    if len(word) > MAX_WORD or _NUMBER.fullmatch(word):
        return None
    if "*" in word:
        return _unmask(word, lexicon)
    pattern = [_LETTERS_FOR.get(char, char) for char in word]
    if rude := lexicon.rude_index.first(pattern):
        return rude
    if len(word) < 5 and _NUMBER_AT_AN_END.fullmatch(word):
        return None
    plain = word.translate(TO_LETTERS)
    if plain.isalpha() and _LETTER.search(word):
        plain = respell(plain, lexicon)
        if found := lexicon.common_index.first(pattern) or (plain in lexicon.common and plain):
            return found
    return _guess_odd_sign(word, lexicon)


def _guess_odd_sign(word: str, lexicon: Lexicon) -> str | None:
    """Read the sign in `f#ck` or `f4ck` as a mask."""
    if len(word) < 4 or not _ONE_ODD_SIGN.fullmatch(word):
        return None
    pattern = [char if char.isalpha() else "" for char in word]
    if all(part in lexicon.common and len(part) > 1 for part in re.split("[^a-z]+", word)):
        return None
    return lexicon.rude_index.first(pattern)


def _unmask(word: str, lexicon: Lexicon) -> str | None:
    shown = word.strip("*")
    if len(word) < 3 or not _LETTER.search(shown):
        return None
    pattern = [_LETTERS_FOR.get(char, char) for char in word]
    if "*" not in shown:
        # Asterisks beside a real word are a correction or a footnote.
        is_word = shown in lexicon.common if len(shown) > 1 else word[0] == "*"
        return None if is_word else lexicon.rude_index.first(pattern)
    found = lexicon.rude_index.first(pattern)
    return found or (lexicon.common_index.first(pattern) if len(word) > 3 else None)


def decode_unknown(word: str) -> str | None:
    """Signs between letters are letters even in a word that only one server knows."""
    is_disguised = len(word) >= 5 and _SIGNS_INSIDE.fullmatch(word)
    return word.translate(TO_LETTERS) if is_disguised else None
