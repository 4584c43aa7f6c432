"""The build: words first, then each language's counts, then its thresholds."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from math import log2
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bayeliff.model.bayes import Row, Sums, Table, add_up
from bayeliff.model.result import ABUSES, HARMS, KINDS
from bayeliff.model.starter import UNKNOWN, English, Language
from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.languages import ENGLISH
from bayeliff.text.reading import is_word
from bayeliff.text.shapes import FALSE_LINKS
from scripts.starter import corpora, saving, topics, wordlists, written
from scripts.starter.features import Feature, Message, Reader, Vocabulary
from scripts.starter.fitting import Fit
from scripts.starter.wordlists import WordClasses
from scripts.starter.written import FINE, Example

# The share of held-out calm text in which a topic may be found. Do not tune these by the test sets:
# that would calibrate on them. The first is of the public text, which is textbook sentences, polite
# chat and technical help. The second is of the written lines: one in twenty swears.
RATES = {
    "abuse": (0.001, 0.005),
    "scam": (0.0001, 0.001),
    "distress": (0.0001, 0.005),
    "objection": (0.002, 0.01),
    "mockery": (0.01, 0.02),
} | dict.fromkeys(ABUSES, (0.01, 1.0))
OTHER_RATES = (0.003, 0.01)
TAIL = 10  # a threshold rests on at least this many of the highest held-out scores
LENIENCE = 1.5  # a topic that accuses nobody by itself may pass its fit's prior by this much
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


def read(
    texts: Texts, reader: Reader, vocabulary: Vocabulary, lexicon: Lexicon | None
) -> list[list[Message]]:
    """The training and conversation messages, in their language's rows. English has `lexicon`."""
    training, conversation = (
        [Message(rows, each) for each in examples if (rows := reader.rows(each.text))]
        for examples in (texts.training, texts.conversation)
    )
    vocabulary.add_used(training, with_stems=not lexicon)
    vocabulary.add(lexicon.counts if lexicon else ())
    vocabulary.add_extra(conversation)
    if lexicon:  # its rows are looked up by what was typed
        vocabulary.rows = {
            t: row for t, row in vocabulary.rows.items() if _reads_as_itself(t, lexicon)
        }
    translate = partial(_look_up, vocabulary.rows) if lexicon else vocabulary.language({}).translate
    for message in (*training, *conversation):
        message.rows[:] = translate(message.rows)
    return [training, conversation]


def _look_up(known: Mapping[str, Row], rows: Sequence[Row]) -> list[Row]:
    return [known.get(row.token, UNKNOWN) for row in rows]


def _reads_as_itself(token: str, lexicon: Lexicon) -> bool:
    is_english = token.isascii() or not token[0].isalpha()
    return not is_word(token) or (is_english and read_chunk(token, lexicon) == ((token,), False))


class Builder:
    """English must be counted first: the other languages take its topics, classes and names."""

    def __init__(
        self, lexicon: Lexicon, classes: Mapping[str, WordClasses], *, plain: bool
    ) -> None:
        self._lexicon, self._classes, self._plain = lexicon, classes, plain
        self.names = {word for word, own in classes[ENGLISH].items() if own == wordlists.NAME}
        self.counted: dict[str, tuple[English | Language, dict[str, Fit]]] = {}

    def count(self, code: str, texts: Texts) -> None:
        lexicon, reader = self._lexicon, Reader(self._lexicon)
        public = (each.text for each in texts.training if not each.written)
        names = wordlists.find_names(code, public, self.names, lexicon)
        vocabulary = Vocabulary(self._classes[code], names)
        english, given = self.counted.get(ENGLISH, (None, {}))
        training, conversation = read(texts, reader, vocabulary, None if english else lexicon)
        counter = topics.Counter(vocabulary, training, conversation, given)
        talk = sorted({each.kind for each in texts.conversation} - {FINE})
        order = given or ["abuse", "scam", "distress", *ABUSES, *talk]
        own = ("abuse", *KINDS, *talk)
        fits = {topic: counter.count(topic, plain=self._plain) for topic in order if topic in own}
        columns = saving.Columns(vocabulary, {t: _weights(t, fits, counter) for t in order})
        stored: English | Language
        if isinstance(english, English):
            stored = columns.language(counter.decay)
            translate, classes = stored.translate, english.classes
        else:
            self.names |= {name for name in names if not self._classes[code].of_word(name)}
            every = set().union(
                *(Vocabulary(each, ()).word_classes for each in self._classes.values())
            )
            stored = columns.english(counter.decay, lexicon, every)
            stored.chunks = _common_chunks(texts, set(stored.tokens), lexicon)
            translate, classes = partial(_look_up, stored.rows()), stored.classes
        table = Table.of(stored.decay, stored.priors, classes)
        held_out = [
            [add_up(translate(rows), table) for rows in map(reader.rows, each) if rows]
            for each in texts.held_out
        ]
        stored.priors = {
            t: _prior(t, fits[t], held_out, counter) if t in fits else ABSENT for t in order
        }
        self.counted[code] = stored, fits


def _weights(topic: str, fits: Mapping[str, Fit], counter: topics.Counter) -> Counter[Feature]:
    """With English's for shapes. Those for classes are added when a message is scored."""
    weights = Counter({key: w for key, w in counter.given(topic).items() if key[0] == "word"})
    weights.update(fits[topic].weights() if topic in fits else {})
    if topic == "scam":
        weights.update({("word", f"<{name}>"): FALSE_LINK_WEIGHT for name in FALSE_LINKS})
    return weights


def _prior(topic: str, fit: Fit, held_out: list[list[Sums]], counter: topics.Counter) -> float:
    """The strictest of the fit's own, and of those that give each rate on held-out text."""
    priors = [fit.prior + (0 if topic in ("abuse", *HARMS) else LENIENCE)]
    for sums, rate in zip(held_out, RATES.get(topic, OTHER_RATES), strict=True):
        scores = [each.log_odds(topic) for each in sums if counter.is_outside(topic, each.rows)]
        priors += [-upper_quantile(scores, rate)] if scores and rate < 1 else []
    if topic == "distress":  # The calm text holds real cries for help, which must not hide others.
        priors = [max(prior, fit.prior) for prior in priors]
    return round(min(priors), 3)


def upper_quantile(scores: Sequence[float], rate: float) -> float:
    """The score that this share of them lie above, or about one, if they are too few.

    Text that is only assumed to be calm holds some abuse, so its highest line or two must not
    decide. Near the top, scores thin out by half with each equal step, which the top few measure.
    """
    ranked, above = sorted(scores, reverse=True), max(len(scores) * rate, 1)
    if not above < TAIL < len(ranked):
        return ranked[int(len(ranked) * rate)]
    step = median(ranked[:TAIL]) - ranked[TAIL]
    return ranked[TAIL] + step * log2(TAIL / above)


def _common_chunks(
    texts: Texts, known: set[str], lexicon: Lexicon
) -> dict[str, tuple[tuple[str, ...], bool]]:
    calm = (each.text for each in texts.training if each.kind == FINE)
    uses = Counter(chunk for text in calm for chunk in split_chunks(text))
    chunks = (chunk for chunk, _ in uses.most_common() if chunk not in known and "<@" not in chunk)
    readings = ((chunk, read_chunk(chunk, lexicon)) for chunk in chunks)
    return dict(islice((each for each in readings if known.issuperset(each[1][0])), COMMON_CHUNKS))


def build(folder: Path, path: Path, *, plain: bool = False) -> None:
    texts = {code: gather(folder, code) for code in written.covered()}
    classes = {code: wordlists.word_classes(code) for code in texts}
    lexicon = wordlists.make_lexicon({code: own.training for code, own in texts.items()}, classes)
    builder = Builder(lexicon, classes, plain=plain)
    for code, own in texts.items():
        log.info("Counting %s: %d rows", code, len(own.training))
        builder.count(code, own)
    saving.save(path, lexicon, builder.counted)
