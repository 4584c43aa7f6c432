"""Repair one word: symbols for letters, masks, stretching, slips and lost spaces.

A known word is never changed, and a guess needs more proof the less of the word it can see.
"""

import re
from itertools import pairwise, product
from math import inf
from operator import itemgetter

from bayeliff.text.lexicon import ONE_LETTER_WORDS, Lexicon

MAX_WORD = 24
MAX_STRETCHES = 3
DOUBLE_LETTER_ODDS = 100  # "asssss" is "ass", although "as" is far commoner
MIN_DOUBLE_COUNT = 100  # but "nahhhh" is not "nahh"

_LETTERS_FOR = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "(": "c", "<": "c", "*": "",
}  # fmt: skip
TO_LETTERS = str.maketrans({sign: letters[0] for sign, letters in _LETTERS_FOR.items() if letters})

_DECODABLE = re.compile(rf"[a-z{re.escape(''.join(_LETTERS_FOR))}]{{2,{MAX_WORD}}}")
_STRETCH = re.compile(r"([^\W\d])\1\1+")
_DOUBLE = re.compile(r"(.)\1")
_ITS_LETTER = itemgetter(1)  # several times quicker than the template r"\1"
_LETTER = re.compile(r"[a-z]")
# Quantities and model names: 53rd, 45s, a55, 4x4, 0x1f.
_NUMBER = re.compile(r"\$?[\d.,]+(?:[a-z]|st|nd|rd|th)?|\d\d+[a-z]+|[a-z]\d+|\d+[a-z]\d+|0x\w+")
_NUMBER_AT_AN_END = re.compile(r"\d+[a-z]+|[a-z]+\d+")
_SIGNS_INSIDE = re.compile(r"[0134$]?[a-z]+(?:(?:[01345@$]|00|33)[a-z]+)+[0345$]?")
_ONE_ODD_SIGN = re.compile(r"([a-z]+)(?:[^a-z/,']|[#%&@$!?*_-]{2,4})([a-z]+)")


def read_letters(typed: str, lexicon: Lexicon) -> list[str]:
    """Repair an unknown run of letters, unless it is simply a word of another language."""
    word = respell(typed, lexicon)
    words = [word] if word != typed else split_run_together(typed, lexicon)
    return words if words and not lexicon.frequencies.is_foreign(typed) else [typed]


def respell(word: str, lexicon: Lexicon) -> str:
    """Undo stretching and slips in a word of letters."""
    if word in lexicon.counts:
        return word
    if word in lexicon.slips or not _DOUBLE.search(word):
        return lexicon.slips.get(word, word)
    word = _unstretch(word, lexicon)
    if word in lexicon.counts:
        return word
    return lexicon.slips.get(word) or undouble(word, lexicon) or word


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
        return best if best in lexicon.counts else undouble(doubled, lexicon) or best
    for lengths in product((1, 2), repeat=len(stretched)):
        parts[1::2] = map(str.__mul__, stretched, lengths)
        choice = "".join(parts)
        odds = lexicon.counts.get(choice, 0)
        if 2 in lengths and odds >= MIN_DOUBLE_COUNT:
            odds *= DOUBLE_LETTER_ODDS
        if odds > best_odds:
            best, best_odds = choice, odds
    return best


def undouble(word: str, lexicon: Lexicon) -> str | None:
    """The commonest word that `stuupidd` becomes with one double letter made single, or all."""
    if len(word) > MAX_WORD:
        return None
    choices = [word[: m.start()] + word[m.start() + 1 :] for m in _DOUBLE.finditer(word)]
    single = _DOUBLE.sub(_ITS_LETTER, word)
    rude = lexicon.slips.get(single, "")  # `asshoolee` keeps one of its doubles
    fits = rude and all(word.count(letter) >= rude.count(letter) for letter in rude)
    choices += single, rude if fits and _DOUBLE.sub(_ITS_LETTER, rude) == single else ""
    found = [choice for choice in choices if len(choice) > 3 and choice in lexicon.common]
    return min(found, key=lexicon.common.__getitem__) if found else None


def decode(word: str, lexicon: Lexicon) -> str | None:
    """The known word that digits, symbols or masks stand in for, if there is one."""
    if not _DECODABLE.fullmatch(word):
        return _guess_odd_sign(word, lexicon)
    if _NUMBER.fullmatch(word):
        return None
    if "*" in word:
        return _unmask(word, lexicon)
    pattern = [_LETTERS_FOR.get(char, char) for char in word]
    if rude := lexicon.rude_index.first(pattern):
        return rude
    plain = word.translate(TO_LETTERS)
    if plain.isalpha() and _LETTER.search(word):
        if len(word) > 4 and not _NUMBER_AT_AN_END.fullmatch(word):
            plain = respell(plain, lexicon)
        if found := lexicon.common_index.first(pattern):
            return found
        if len(word) > 3 and plain in lexicon.common:
            return plain
    return _guess_odd_sign(word, lexicon)


def _guess_odd_sign(word: str, lexicon: Lexicon) -> str | None:
    """Read the sign in `f#ck` or `f4ck` as a mask, and the one in `fu4ck` as noise."""
    if not 4 <= len(word) <= MAX_WORD or not (parts := _ONE_ODD_SIGN.fullmatch(word)):
        return None
    left, right = parts.groups()
    if left in lexicon.common and right in lexicon.common and len(left) > 1:
        return None
    bare, pattern = left + right, [char if char.isalpha() else "" for char in word]
    return bare if len(bare) > 3 and bare in lexicon.rude else lexicon.rude_index.first(pattern)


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


MAX_RUN = 120
MIN_LONG_RUN = 8
MIN_MEAN_PART = 2.5
PAIR_BONUS = 4.0  # surprise forgiven after a usual neighbour: "you are a", not "you area"
# Of the neighbours in a cut, how many must have been seen side by side.
MIN_SEEN_SHARE = 0.66
MIN_SEEN_SHARE_OF_LONG = 0.5


def split_run_together(word: str, lexicon: Lexicon) -> list[str]:
    """Cut an unknown word into words that are seen side by side; [] for Penistone."""
    if cut := lexicon.pairs.get(word):
        return [word[:cut], word[cut:]]
    if len(word) < MIN_LONG_RUN:
        return []
    parts = _likeliest_parts(word, lexicon)
    return parts if parts and _reads_as_phrase(parts, lexicon) else []


def split_spelled(letters: str, lexicon: Lexicon) -> list[str]:
    """The words in letters that were typed apart. They stay apart if they spell nothing."""
    if ONE_LETTER_WORDS.issuperset(letters):
        return list(letters)
    if len(letters) == 3:
        is_word = letters in lexicon.common
        return [letters] if is_word else list(letters)
    if letters in lexicon.common or letters in lexicon.slips:
        return [letters]
    parts = _likeliest_parts(letters, lexicon)
    if parts and (_reads_as_phrase(parts, lexicon) or _is_word_after_article(parts)):
        return parts
    # "you are a z o r b": the article was taken for a letter of the unknown word.
    return ["a", letters[1:]] if letters[0] == "a" and len(letters) > 4 else [letters]


def _is_word_after_article(parts: list[str]) -> bool:
    return len(parts[-1]) > 2 and ONE_LETTER_WORDS.issuperset(parts[:-1])


def _reads_as_phrase(parts: list[str], lexicon: Lexicon) -> bool:
    seen = sum(
        lexicon.pairs.get(left + right) == len(left)
        or (left in lexicon.rude and right in lexicon.rude and min(len(left), len(right)) > 3)
        for left, right in pairwise(parts)
    )
    mean_length = sum(map(len, parts)) / len(parts)
    share = MIN_SEEN_SHARE_OF_LONG if len(parts) > 4 and mean_length >= 3 else MIN_SEEN_SHARE
    return mean_length >= MIN_MEAN_PART and seen >= share * (len(parts) - 1)


def _likeliest_parts(letters: str, lexicon: Lexicon) -> list[str]:
    """The cut into common words with the least total surprise (Viterbi), or [] if there is none."""
    size, surprise_of = len(letters), lexicon.beginnings.get
    if size > MAX_RUN:
        return []
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(size):
        if start not in best:
            continue
        so_far, parts = best[start]
        for end in range(start + 1, size + 1):
            if (surprise := surprise_of(part := letters[start:end])) is None:
                break
            if surprise < inf:
                is_pair = parts and parts[-1] + part in lexicon.pairs
                total = so_far + surprise - (PAIR_BONUS if is_pair else 0)
                if end not in best or total < best[end][0]:
                    best[end] = total, [*parts, part]
    return best[size][1] if size in best else []
