"""Read folded letters, digits and punctuation: signs for letters, typos, and lost or added gaps.

A known word is never changed, and a guess needs more proof the less of the word it can see.
"""

import re
from itertools import islice, pairwise, product
from math import inf
from string import digits

from bayeliff.text.characters import SEAM
from bayeliff.text.lexicon import ONE_LETTER_WORDS, Lexicon

MAX_WORD = 24
MAX_SPELLINGS = 32
DOUBLE_ODDS = 100.0  # "asssss" is "ass", although "as" is far commoner
MIN_DOUBLE_COUNT = 100  # but "nahhhh" is not "nahh"

MIN_RUN, MAX_RUN = 8, 120  # letters that may be several words
MIN_MEAN_PART = 2.5
PAIR_BONUS = 4.0  # surprisal forgiven after a usual neighbour: "you are a", not "you area"
MIN_SEEN_SHARE = 0.6  # of the neighbours in a cut, that must have been seen side by side

_LETTERS_FOR = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "(": "c", "<": "c", "*": "",
}  # fmt: skip
TO_LETTERS = str.maketrans({sign: letters[0] for sign, letters in _LETTERS_FOR.items() if letters})

_OPENERS = "\"'[<>{.,:;?-_~=/\\^)`#&%"
_CLOSERS = "\"'[]{}()<>.,:;?!-_~=/\\^`|"
_ALNUM = r"[^\0-/:-`{-\x7f]"  # folded text has only ASCII punctuation
_PIECE = re.compile(rf"\d+(?:[.,:]\d+)+(?![a-z])|{_ALNUM}++(?:'(?!\d){_ALNUM}++)*+")
_GROUP = re.compile(rf"(?:{_ALNUM}+|[@$!*|+']|(?<=\d)[.,:](?=\d))+")
_LONE_SIGN = re.compile(rf"(?<![^_.-])(?:[@$*]|!(?=[_.-]))(?![^_.-])|{_ALNUM}+")
_SCRAP = re.compile(r"\d{2,}+[a-z]*|[a-z]+")
_REPEAT = re.compile(r"([^\W\d])\1+")
_STRETCH = re.compile(r"([^\W\d])\1\1+")
# Quantities and model names: 53rd, 45s, a55, 4x4, 0x1f.
_NUMBER = re.compile(r"\$?[\d.,]+(?:[a-z]|st|nd|rd|th)?|\d\d+[a-z]+|[a-z]\d+|\d+[a-z]\d+|0x\w+")
_NUMBER_AT_AN_END = re.compile(r"\d+[a-z]+|[a-z]+\d+")
_SIGNS_INSIDE = re.compile(r"[0134$]?[a-z]+(?:(?:[01345@$]|00|33)[a-z]+)+[0345$]?")
_ONE_ODD_SIGN = re.compile(r"[a-z]+(?:[^a-z/,']|[#%&@$!?*_-]{2,4})[a-z]+")


def read_cluster(text: str, lexicon: Lexicon) -> list[str]:
    """Its punctuation parts words, unless they read better across it."""
    core = text.lstrip(_OPENERS).rstrip(_CLOSERS)
    if core.isalnum() or _PIECE.fullmatch(core):
        return _read_piece(core, lexicon)
    if words := _read_across(SEAM, core, lexicon) or _read_spelled(core, lexicon):
        return words
    for typed in dict.fromkeys([core, core.lstrip("(!|+@")]):
        if word := _decode(typed, lexicon):
            return [word]
    if (parts := _GROUP.findall(core)) == [core]:
        parts = _PIECE.findall(core)
    apart = (word for part in parts for word in read_cluster(part, lexicon))
    return _read_across("*", core, lexicon) or list(apart)


def _read_piece(piece: str, lexicon: Lexicon) -> list[str]:
    """Letters and digits that no punctuation parts."""
    if piece in lexicon.counts or piece in lexicon.marked or piece.isdigit():
        return [piece]
    if piece.isalpha():
        return read_letters(piece, lexicon)
    if (bare := piece.replace("'", "")).isalpha():
        return [bare]
    if len(stem := bare.rstrip(digits)) > 3 and stem in lexicon.rude:  # numbered, as a name is
        return [stem, bare[len(stem) :]]
    return [_decode(bare, lexicon) or bare]


def _read_across(seam: str, text: str, lexicon: Lexicon) -> list[str]:
    """Markup inside a word is not seen, but between whole words or numbers it still parts them."""
    if seam not in text:
        return []
    pieces = _PIECE.findall(text)
    are_words = all(piece in lexicon.parts or piece.isdigit() for piece in pieces)
    is_apart = len(pieces) > 1 and are_words and "".join(pieces) not in lexicon.counts
    return [] if is_apart else read_cluster(text.replace(seam, ""), lexicon)


def _read_spelled(text: str, lexicon: Lexicon) -> list[str]:
    """Read `i.d.i.o.t`, and spaced letters, which arrive as `i-d-i-o-t`."""
    signs = _LONE_SIGN.findall(text)
    if len(signs) < 3 or max(map(len, signs)) > 1:
        return []
    words = _spell("".join(signs), lexicon)
    if all(len(word) > 1 and word in lexicon.common for word in words):
        return words
    gaps = list(map(len, _LONE_SIGN.split(text)[1:]))
    narrowest = min(gaps[:-1])  # a wider gap ends a word
    runs = "".join(sign + " " * (gap > narrowest) for sign, gap in zip(signs, gaps, strict=True))
    return [word for run in runs.split() for word in _spell(run, lexicon)]


def _spell(signs: str, lexicon: Lexicon) -> list[str]:
    """The words in signs that were typed apart. The first few may be words already: "u r a"."""
    for at in range(min(len(signs) - 2, 4)):
        rest = signs[at:]
        word = _respell(rest, lexicon) if rest.isalpha() else _decode(rest, lexicon)
        if word in lexicon.common:
            return [*signs[:at], word]
        if signs[at] not in ONE_LETTER_WORDS:
            break
    if not signs.isdigit() and (words := _split(signs.translate(TO_LETTERS), lexicon)):
        return words
    if len(signs) < 4 or not signs.isalpha():
        return list(filter(str.isalnum, signs))
    word = _respell(signs, lexicon)  # one that only a server may know
    return ["a", word[1:]] if word[0] == "a" and len(word) > 4 else [word]


def _decode(typed: str, lexicon: Lexicon) -> str | None:
    """The word that digits, symbols or masks stand in for, if there is one."""
    shown = typed.strip("*(!|+@")  # "(lit", "@hole" and "it*" hide nothing
    is_plain = _NUMBER.fullmatch(typed) or (len(shown) > 1 and shown in lexicon.parts)
    if is_plain or not 2 < len(typed) <= MAX_WORD or not typed.isascii():
        return None
    plain = typed.translate(TO_LETTERS)
    word = lexicon.index.first([_LETTERS_FOR.get(char, char) for char in typed])
    if not typed.islower():  # it has no letter
        return word if word in lexicon.rude and "*" not in typed else None
    respelt = plain if _NUMBER_AT_AN_END.fullmatch(typed) else _respell(plain, lexicon)
    if word or (len(typed) > 3 and respelt in lexicon.common):
        return word or respelt
    # Signs between letters are letters even in a word that only one server knows.
    unknown = plain if len(typed) > 4 and _SIGNS_INSIDE.fullmatch(typed) else None
    return _guess_rude(typed, lexicon) or unknown


def _guess_rude(typed: str, lexicon: Lexicon) -> str | None:
    """Among scraps, a sign may be noise, as in `id.iot`, or a mask, as in `f#ck`."""
    pieces = _SCRAP.findall(typed)
    if len(pieces) < 2 or (len(pieces[0]) > 1 and all(each in lexicon.parts for each in pieces)):
        return None
    joined = "".join(pieces)
    guesses = [lexicon.typos.get(joined, joined) if len(joined) > 5 else joined]
    if _ONE_ODD_SIGN.fullmatch(typed):
        guesses.append(lexicon.index.first([c if c.isalpha() else "" for c in typed]) or "")
    return next((word for word in guesses if len(word) > 3 and word in lexicon.rude), None)


def read_letters(typed: str, lexicon: Lexicon) -> list[str]:
    """Repair an unknown run of letters, unless it is simply a word of another language."""
    if (word := _respell(typed, lexicon)) != typed:
        words = [word]
    elif cut := lexicon.pairs.get(typed):
        words = [typed[:cut], typed[cut:]]
    else:
        words = _split(typed, lexicon) if len(typed) >= MIN_RUN else []
    return words if words and not lexicon.frequencies.is_foreign(typed) else [typed]


def _respell(word: str, lexicon: Lexicon) -> str:
    """Undo typos and repeated letters. Two in a row may be meant, so cutting them needs more."""
    if word in lexicon.counts or word in lexicon.typos or not _REPEAT.search(word):
        return lexicon.typos.get(word, word)
    if not word.strip(word[0]):
        return word[:3]  # zzz, www and kkk are words of their own

    def odds(spelling: str) -> float:
        count, doubles = lexicon.counts[spelling], len(_REPEAT.findall(spelling))
        return count * DOUBLE_ODDS**doubles if count >= MIN_DOUBLE_COUNT else count

    unstretched = _shortened(word, _STRETCH)
    found = [each for each in unstretched if each in lexicon.counts] or [
        each for each in _shortened(word, _REPEAT) if len(each) > 3 and each in lexicon.common
    ]
    return max(found, key=odds) if found else lexicon.typos.get(unstretched[0], unstretched[0])


def _shortened(word: str, runs: re.Pattern[str]) -> list[str]:
    """With each of these runs of a letter cut to one or to two, the shortest first."""
    parts = runs.split(word)
    choices = product(*((letter, letter * 2) for letter in parts[1::2]))
    return ["".join(parts) for parts[1::2] in islice(choices, MAX_SPELLINGS)]


def _split(letters: str, lexicon: Lexicon) -> list[str]:
    """Cut letters into words that are seen side by side. A name, like Penistone, gives []."""
    parts = _likeliest_parts(letters, lexicon) if len(letters) <= MAX_RUN else []
    seen = sum(
        lexicon.pairs.get(left + right) == len(left)
        or (left in lexicon.rude and right in lexicon.rude and min(len(left), len(right)) > 3)
        for left, right in pairwise(parts)
    )
    is_long_enough = len(letters) >= MIN_MEAN_PART * len(parts)
    return parts if is_long_enough and seen >= MIN_SEEN_SHARE * (len(parts) - 1) else []


def _likeliest_parts(letters: str, lexicon: Lexicon) -> list[str]:
    """The cut into common words with the least total surprisal (Viterbi), or else []."""
    size, surprisal_of = len(letters), lexicon.beginnings.get
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in filter(best.__contains__, range(size)):
        so_far, parts = best[start]
        for end in range(start + 1, size + 1):
            if (surprisal := surprisal_of(part := letters[start:end])) is None:
                break
            if surprisal < inf:
                is_pair = parts and parts[-1] + part in lexicon.pairs
                total = so_far + surprisal - (PAIR_BONUS if is_pair else 0)
                if end not in best or total < best[end][0]:
                    best[end] = total, [*parts, part]
    return best[size][1] if size in best else []
