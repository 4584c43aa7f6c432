"""The build: words first, then each language's counts, then its operating points."""

import logging
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bayeliff import Classifier
from bayeliff.model.languages import RUDE
from bayeliff.text import Lexicon
from bayeliff.text.classes import WOUNDING, WordClasses
from bayeliff.text.clusters import read_letters
from bayeliff.text.frequencies import ENGLISH, Frequencies
from scripts.starter import augment, corpora, rows, saving, thresholds, topics, wordlists, written
from scripts.starter.lexicon import MIN_KNOWN, build_lexicon
from scripts.starter.rows import FINE, Row

# Of each other language's commonest insults, so that "p3ndejo" is read as "idi0t" is.
FOREIGN_REPAIRS = 60
SHORTEST_REPAIRED = 5

log = logging.getLogger(__name__)


class Texts(NamedTuple):
    training: list[Row]
    held_out: list[str]


def gather(folder: Path, language: str) -> Texts:
    texts = Texts(list(written.written_rows(language)), [])
    for row, held_out in corpora.public_rows(folder, language):
        if held_out:
            texts.held_out.append(row.text)
        else:
            texts.training.append(row)
    return texts


def _add_listed(lexicon: Lexicon, classes: WordClasses) -> None:
    """A listed word is worth repairing toward, and must not itself be repaired into a mild one."""
    for word in filter(str.isalpha, classes.entries):
        wounds = classes.of_word(word) in WOUNDING
        read = read_letters(word, lexicon) if word not in lexicon.counts else [word]
        if read == [word] or not any(classes.of_word(each) in WOUNDING for each in read):
            lexicon.counts.setdefault(word, MIN_KNOWN)
            if wounds and len(word) >= SHORTEST_REPAIRED:
                lexicon.rude.setdefault(word)


def make_lexicon(texts: Mapping[str, Texts], classes: Mapping[str, WordClasses]) -> Lexicon:
    real = [(word, False) for word in written.listed_words(written.REAL_WORDS)] * MIN_KNOWN
    english = ((row.text, row.kind not in (FINE, "scam")) for row in texts[ENGLISH].training)
    known = build_lexicon(chain(english, real))
    _add_listed(known, classes[ENGLISH])
    marked = Lexicon(marked=wordlists.marked_words(classes))
    samples = {
        code: [row.text for row in each.training if row.written or code.endswith("-latn")]
        for code, each in texts.items()
    }
    tables = wordlists.tables(classes, samples, marked)
    for code in (code for code in classes if code != ENGLISH):
        rude = [word for word in tables[code] if word in tables[RUDE] and word.isascii()]
        for word in sorted(rude, key=lambda word: (-tables[code][word], word))[:FOREIGN_REPAIRS]:
            known.counts.setdefault(word, MIN_KNOWN)
            known.rude.setdefault(word)
    frequencies = Frequencies.of(tables)
    return Lexicon(known.counts, known.rude, known.slips, known.pairs, marked.marked, frequencies)


def count(
    texts: Texts, lexicon: Lexicon, classes: WordClasses, english: topics.Counted | None
) -> topics.Counted:
    extra = () if english else augment.lone_words(texts.training)
    return topics.count(list(rows.read(chain(texts.training, extra), lexicon, classes)), english)


def calibrate(path: Path, texts: Mapping[str, Texts]) -> None:
    model = Classifier.load(path)
    priors = {
        (code, topic): thresholds.prior(model, code, topic, each.held_out, written.calm_lines(code))
        for code, each in texts.items()
        for topic in topics.LONGEST
    }
    saving.seal(path, priors)


def build(folder: Path, path: Path) -> None:
    texts = {code: gather(folder, code) for code in written.covered()}
    classes = {code: wordlists.word_classes(code) for code in texts}
    lexicon = make_lexicon(texts, classes)
    counted: dict[str, topics.Counted] = {}
    for code, each in texts.items():
        log.info("Counting %s: %d rows", code, len(each.training))
        counted[code] = count(each, lexicon, classes[code], counted.get(ENGLISH))
    saving.save(path, lexicon, classes, counted)
    calibrate(path, texts)
