"""Find a message's worst passage, and its log-odds.

A passage is a sentence, a short message as a whole, or a phrase in a long sentence. Scoring them
apart means that padding cannot bury an insult, and that a long message cannot add up to one.
"""

import math
from collections.abc import Sequence
from functools import cache

from bayeliff.model.vocabulary import Term, Vocabulary

# The offset keeps a lone word from weighing more than it would in a short sentence.
SCALE, SCALE_OFFSET, SCALE_POWER = 1.5, 30, -0.35

# A longer sentence is cut into pieces, which overlap so that no phrase is lost in the cut.
MAX_SENTENCE_WORDS = 80
OVERLAP_WORDS = 6
MAX_WHOLE_SENTENCES, MAX_WHOLE_WORDS = 4, 80

# A sentence this long is also judged by the phrase around its worst word, if that is bad enough.
LONG_SENTENCE_WORDS = 12
LEAST_PHRASE_WEIGHT = 2.5
WORDS_BEFORE, WORDS_AFTER = 4, 2
# A phrase is read out of its context, so its prior is lower by this much.
PHRASE_DOUBT = 3.5

# A message without words, such as a link, cannot be abuse that the model could see.
WORDLESS_LOG_ODDS = -12.0

Span = tuple[int, int]  # of words
# Log-odds, the prior and the scale within them, and the words that were summed.
Verdict = tuple[float, float, float, Sequence[Span]]


@cache  # sizes are bounded by the longest passage
def scale(size: int) -> float:
    """Features overlap, so the sum of `size` of them is worth less than independence claims."""
    return SCALE * math.pow(size + SCALE_OFFSET, SCALE_POWER)


def sentence_spans(stops: Sequence[int]) -> list[Span]:
    """`stops` holds the number of words read at the end of each sentence."""
    spans, start = [], 0
    for stop in stops:
        while stop - start > MAX_SENTENCE_WORDS:
            spans.append((start, start + MAX_SENTENCE_WORDS))
            start += MAX_SENTENCE_WORDS - OVERLAP_WORDS
        if stop > start:
            spans.append((start, stop))
        start = stop
    return spans


def is_read_whole(sentences: int, words: int) -> bool:
    return 1 < sentences <= MAX_WHOLE_SENTENCES and words <= MAX_WHOLE_WORDS


def summed(terms: Sequence[Term], vocabulary: Vocabulary) -> tuple[float, int]:
    """The total weight of the distinct features of some words, and how many there are."""
    total, size, marks, last = 0.0, 0, "", vocabulary.edge
    seen: dict[object, str] = {}  # word -> the word first seen before it; later pairs as tuples
    for term in (*terms, last):
        before, last = last, term
        marks += term.mark
        if term.word not in seen:
            seen[term.word] = before.word
            total += term.weight
            size += term.size
        elif seen[term.word] == before.word or (before.word, term.word) in seen:
            continue
        else:
            seen[before.word, term.word] = before.word
        if term.name in before.followers:
            total += before.followers[term.name]
        if before.taught:
            total += before.taught.get(term.hash, 0.0)
    return total + vocabulary.patterns[marks], size


def worst_passage(terms: Sequence[Term], stops: Sequence[int], vocabulary: Vocabulary) -> Verdict:
    if not terms:
        return WORDLESS_LOG_ODDS, WORDLESS_LOG_ODDS, 0.0, ()
    prior, count = vocabulary.starter.prior, len(terms)
    if stops[0] == count < LONG_SENTENCE_WORDS:  # most chat: the only passage is the whole
        total, size = summed(terms, vocabulary)
        return _verdict(prior, total, size, ((0, count),))
    verdicts = []
    distinct: dict[tuple[float, int], Span] = {}  # a repeated sentence counts once
    for start, end in sentence_spans(stops):
        total, size = found = summed(terms[start:end], vocabulary)
        distinct[found] = start, end
        verdicts.append(_verdict(prior, total, size, ((start, end),)))
        if end - start >= LONG_SENTENCE_WORDS and (phrase := _worst_phrase(terms, start, end)):
            total, size = summed(terms[phrase[0] : phrase[1]], vocabulary)
            verdicts.append(_verdict(prior - PHRASE_DOUBT, total, size, (phrase,)))
    if is_read_whole(len(distinct), len(terms)):
        totals, sizes = zip(*distinct, strict=True)
        verdicts.append(_verdict(prior, sum(totals), sum(sizes), tuple(distinct.values())))
    return max(verdicts) if len(verdicts) > 1 else verdicts[0]


def _verdict(prior: float, total: float, size: int, spans: Sequence[Span]) -> Verdict:
    factor = scale(size)
    return prior + factor * total, prior, factor, spans


def _worst_phrase(terms: Sequence[Term], start: int, end: int) -> Span | None:
    weights = [term.weight for term in terms[start:end]]
    if (heaviest := max(weights)) < LEAST_PHRASE_WEIGHT:
        return None
    worst = start + weights.index(heaviest)
    return max(worst - WORDS_BEFORE, start), min(worst + WORDS_AFTER + 1, end)
