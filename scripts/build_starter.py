"""Build the starter model from the public corpora and the written examples."""

import argparse
import logging
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np
from starter import augment, saving, written
from starter.corpora import SOURCES, Row, is_held_out, public_rows
from starter.fitting import PRUNING_ROUND, Fit, Fitter
from starter.matrix import Matrix, Reader

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.evaluation.metrics import threshold_at
from bayeliff.model.starter import PATH
from bayeliff.text import Lexicon, build_lexicon
from bayeliff.text.lexicon_builder import MIN_KNOWN

# The default threshold lets this share of the held-out chat raise an alarm. It is the rate at
# which the catch is defined. Do not tune it by the test sets: that would calibrate on them.
ALARM_RATE = 0.001
# Long rows are unlike chat. Past the first length, one fine row in two is enough.
LONG_ROW, LONGEST_ROW = 250, 700
# A fine row that scores as abuse and holds a word of these classes is taken to be mislabelled.
WOUNDING = frozenset({"begone", "insult", "jibe", "slur", "stupid", "vile"})
PROSE = (written.ENGLISH_LINE, *map(SOURCES.get, ("goemotions", "jigsaw_wiki", "wiki_context")))

Sentences = list[list[str]]
log = logging.getLogger("build_starter")


def _lexicon(rows: Sequence[Row]) -> Lexicon:
    real = [(word, False) for word in written.listed_words(written.REAL_WORDS)] * MIN_KNOWN
    return build_lexicon(chain(((row.text, row.abusive) for row in rows), real))


def _is_chat_sized(row: Row) -> bool:
    if len(row.text) <= LONG_ROW:
        return True
    return len(row.text) <= LONGEST_ROW and (row.abusive or crc32(row.text.encode()) % 2 == 0)


def _training_rows(rows: Sequence[Row]) -> list[Row]:
    kept = [row for row in rows if _is_chat_sized(row) and not is_held_out(row)]
    others = (written.CHINESE_LINE, written.OTHER_LINE, written.OTHER_TEMPLATE)
    english = [row for row in kept if not row.source.excess and row.source not in others]
    prose = [row for row in english if row.source in PROSE]
    chat = [row for row in english if row.source is written.ENGLISH_LINE]
    return [*kept, *augment.lone_words(english), *augment.fragments(prose), *augment.runs(chat)]


def _fit(
    matrix: Matrix, rows: Sequence[Row], messages: Sequence[Sentences], classes: Mapping[str, str]
) -> Fit:
    """Fit on labelled rows alone, drop the fine rows that this shows to be abuse, and refit."""
    fitter = Fitter(matrix, rows)
    trust = np.array([row.source.weight for row in rows], np.float32)
    labelled = np.array([not row.source.assumed_fine for row in rows])
    first = fitter.fit(trust * labelled, PRUNING_ROUND)
    for at in np.flatnonzero(first.log_odds > 0):
        wounds = any(classes.get(word) in WOUNDING for word in chain(*messages[at]))
        if wounds and not rows[at].abusive and rows[at].source not in written.SOURCES:
            trust[at] = 0
    log.info("dropped %d fine rows as abuse", np.sum(trust == 0))
    return fitter.fit(trust)


def _is_everyday(row: Row) -> bool:
    return row.source.assumed_fine or (row.source in written.LINES and not row.abusive)


def build(corpora: Path, path: Path) -> None:
    everything = [*public_rows(corpora), *written.written_rows()]
    lexicon, classes = _lexicon(everything), written.word_classes()
    log.info("lexicon of %d words", len(lexicon.counts))
    reader = Reader(lexicon)
    read = ((row, list(reader.sentences(row.text))) for row in _training_rows(everything))
    rows, messages = zip(*(item for item in read if item[1]), strict=True)
    matrix = Matrix(messages, classes)
    log.info("%d messages, %d features", len(rows), len(matrix.features))
    fit = _fit(matrix, rows, messages, classes)
    log.info("fitted prior %.2f, largest error %.4f", fit.prior, fit.error)
    counts = {key: pair for key, pair in zip(matrix.features, fit.counts, strict=True) if any(pair)}
    everyday = [list(chain(*m)) for row, m in zip(rows, messages, strict=True) if _is_everyday(row)]
    saving.save(path, counts, classes, lexicon, everyday)
    saving.seal(path, _prior(path, [row.text for row in everything if is_held_out(row)]))


def _prior(path: Path, held_out: Sequence[str]) -> float:
    """The prior that puts the default threshold at a probability of one half."""
    model = Classifier.load(path)
    prior = -threshold_at([model.classify(text).log_odds for text in held_out], ALARM_RATE)
    log.info("prior %.2f, from %d held-out messages", prior, len(held_out))
    return prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds train/")
    parser.add_argument("--out", type=Path, default=PATH, help="default: the package's own file")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / PATH.name
        try:
            build(options.corpora, draft)
        except BayeliffError as error:
            sys.exit(str(error))
        shutil.copyfile(draft, options.out)
    log.info("wrote %s", options.out)


if __name__ == "__main__":
    main()
