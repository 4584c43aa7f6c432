"""The build: words first, then each language's counts, then its thresholds."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bayeliff.model.bayes import Row, add_up
from bayeliff.model.kinds import ABUSES
from bayeliff.model.starter import Language, Stored
from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.languages import ENGLISH
from bayeliff.text.reading import is_word
from bayeliff.text.shapes import FALSE_LINKS
from scripts.starter import corpora, saving, topics, wordlists, written
from scripts.starter.features import Message, Reader, Vocabulary
from scripts.starter.fitting import Fit
from scripts.starter.written import FINE, Example

# The share of held-out calm text in which a topic may be found. Do not tune these by the test sets:
# that would calibrate on them. The first is of the public text, which is textbook sentences, polite
# chat and technical help. The second is of the written lines: one in twenty swears.
RATES = {
    "abuse": (0.001, 0.005),
    "scam": (0.0001, 0.001),
    "distress": (0.0001, 0.001),
    "objection": (0.002, 0.01),
    "mockery": (0.01, 0.02),
} | dict.fromkeys(ABUSES, (0.01, 1.0))
OTHER_RATES = (0.003, 0.01)
ABSENT = -99.0  # the prior of a topic that a language has no examples of
# A false link is a fact rather than a sign, so it is given the weight to flag alone.
FALSE_LINK_WEIGHT = 10.0
COMMON_CHUNKS = 6000

log = logging.getLogger(__name__)


class Texts(NamedTuple):
    training: list[Example]
    conversation: list[Example]
    held_out: tuple[list[str], list[str]]  # public, and written


def gather(folder: Path, code: str) -> Texts:
    public = list(corpora.examples(folder, code))
    return Texts(
        written.examples(code, written.HARM_FILES) + [each for each, held in public if not held],
        written.examples(code, written.CONVERSATION_FILES),
        (
            [each.text for each, held in public if held],
            written.sections(code, "held-out").get("calm", []),
        ),
    )


def count(
    texts: Texts,
    lexicon: Lexicon,
    vocabulary: Vocabulary,
    english: Mapping[str, Fit],
    *,
    plain: bool = False,
) -> tuple[Stored, dict[str, Fit]]:
    """One language's table, and the counts behind it."""
    reader = Reader(lexicon)
    training, conversation = (
        [Message(rows, each) for each in examples if (rows := reader.rows(each.text))]
        for examples in (texts.training, texts.conversation)
    )
    vocabulary.add_used(training, with_stems=bool(english))
    if not english:
        vocabulary.add(lexicon.counts)
    vocabulary.add_extra(conversation)
    if not english:  # its rows are looked up by what was typed
        for token in [token for token in vocabulary.rows if not _reads_as_itself(token, lexicon)]:
            del vocabulary.rows[token]
    translate = vocabulary.language().translate
    for message in (*training, *conversation):
        message.rows[:] = translate(message.rows)
    counter = topics.Counter(vocabulary, training, conversation, english)
    talk = sorted({each.kind for each in texts.conversation} - {FINE})
    fits = {
        topic: counter.count(topic, plain=plain)
        for topic in ("abuse", "scam", "distress", *ABUSES, *talk)
    }
    weights = {topic: Counter(counter.given(topic)) for topic in fits}
    for topic, fit in fits.items():
        weights[topic].update(fit.weights())
    weights["scam"].update({("word", f"<{name}>"): FALSE_LINK_WEIGHT for name in FALSE_LINKS})
    stored = saving.tabulate(vocabulary, weights)
    stored.decay, stored.priors = counter.decay, dict.fromkeys(fits, 0.0)
    stored = saving.pruned(stored, () if english else lexicon.counts)
    held_out = [[rows for text in each if (rows := reader.rows(text))] for each in texts.held_out]
    stored.priors = _priors(Language(stored), fits, held_out, counter)
    stored.priors |= {topic: ABSENT for topic in english if topic not in fits}
    if not english:
        _add_english(stored, lexicon, texts)
    return stored, fits


def _reads_as_itself(token: str, lexicon: Lexicon) -> bool:
    if not is_word(token):
        return True
    is_english = token.isascii() or not token[0].isalpha()
    return is_english and read_chunk(token, lexicon) == ((token,), False)


def _priors(
    language: Language,
    fits: Mapping[str, Fit],
    held_out: Sequence[Sequence[list[Row]]],
    counter: topics.Counter,
) -> dict[str, float]:
    """The strictest of the fit's own, and of those that give each rate on held-out text."""
    priors = {topic: fit.prior for topic, fit in fits.items()}
    for at, messages in enumerate(held_out):
        sums = [add_up(language.translate(rows), language.table) for rows in messages]
        for topic, prior in priors.items():
            scores = [each.log_odds(topic) for each in sums if counter.is_outside(topic, each.rows)]
            allowed = int(len(scores) * RATES.get(topic, OTHER_RATES)[at])
            if allowed < len(scores):
                priors[topic] = round(min(prior, -float(np.sort(scores)[-1 - allowed])), 3)
    return priors


def _add_english(stored: Stored, lexicon: Lexicon, texts: Texts) -> None:
    """Every message is read into English rows first, so they know what else it may need."""
    stored.foreignness = [lexicon.frequencies.foreignness(t) for t in stored.tokens]
    calm = (each.text for each in texts.training if each.kind == FINE)
    known, chunks = set(stored.tokens), Counter(c for text in calm for c in split_chunks(text))
    for chunk, _ in chunks.most_common():
        words, ends_sentence = read_chunk(chunk, lexicon)
        if chunk not in known and known.issuperset(words) and "<@" not in chunk:
            stored.chunks[chunk] = words, ends_sentence
            if len(stored.chunks) == COMMON_CHUNKS:
                break


def build(folder: Path, path: Path, *, plain: bool = False) -> None:
    texts = {code: gather(folder, code) for code in written.covered()}
    classes = {code: wordlists.word_classes(code) for code in texts}
    lexicon = wordlists.make_lexicon({code: own.training for code, own in texts.items()}, classes)
    languages: dict[str, tuple[Stored, dict[str, Fit]]] = {}
    english_names = {word for word, own in classes[ENGLISH].items() if own == wordlists.NAME}
    for code, own in texts.items():
        log.info("Counting %s: %d rows", code, len(own.training))
        public = (each.text for each in own.training if not each.written)
        names = wordlists.find_names(code, public, english_names, lexicon)
        if code == ENGLISH:
            english_names |= {name for name in names if not classes[code].of_word(name)}
        english = languages[ENGLISH][1] if languages else {}
        vocabulary = Vocabulary(classes[code], names)
        languages[code] = count(own, lexicon, vocabulary, english, plain=plain)
    saving.save(path, lexicon, languages)
