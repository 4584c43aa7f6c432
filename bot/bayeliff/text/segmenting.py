"""Find the words in a run of letters that has lost its spaces."""

from itertools import pairwise

from bayeliff.text.lexicon import ONE_LETTER_WORDS, Lexicon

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
    size, surprises = len(letters), lexicon.parts
    if size > MAX_RUN:
        return []
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(size):
        if start not in best:
            continue
        so_far, parts = best[start]
        for end in range(start + 1, size + 1):
            if (part := letters[start:end]) in surprises:
                is_pair = parts and parts[-1] + part in lexicon.pairs
                total = so_far + surprises[part] - (PAIR_BONUS if is_pair else 0)
                if end not in best or total < best[end][0]:
                    best[end] = total, [*parts, part]
            elif part not in lexicon.beginnings:
                break
    return best[size][1] if size in best else []
