"""One message a call, beside other classifiers.

Each pass runs in a fresh process, so that its first messages find no language unpacked.
"""

import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bayeliff import Classifier
from scripts.benchmarks.speed.chat import Chat, Labelled, Table

Scorer = Callable[[str], object]

ROUNDS = 3
COLD_MESSAGES = 1000
TIMED_SHARE = 0.25  # of the messages; the rest warm both up first
SLOW_PEER_MESSAGES = 500


def beside_fasttext(chat: Chat) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        model = _train_fasttext(chat.training, Path(folder))
        passes = {kind: _passes(model, texts) for kind, texts in chat.kinds().items()}
    rows = [["Microseconds a message", "Length", "Cold", "Warm", "fastText", "Warm / fastText"]]
    for kind, (length, *times, ratio) in passes.items():
        rows.append([kind, f"{length:.0f}", *(f"{t:,.1f}" for t in times), f"{ratio:.2f}"])
    return rows


def beside_others(chat: Chat) -> Table:
    classify = Classifier.starter().classify
    seen, unseen = chat.mixed[:-SLOW_PEER_MESSAGES], chat.mixed[-SLOW_PEER_MESSAGES:]
    _microseconds(classify, seen)
    warm = _microseconds(lambda text: classify(text).probability, unseen)
    rows = [["Microseconds a message, English", "Peer", "Warm Bayeliff / peer"]]
    for name, scorer in _other_peers(chat.training).items():
        taken = min(_microseconds(scorer, unseen) for _ in range(2))
        rows.append([name, f"{taken:,.1f}", f"{warm / taken:.3f}"])
    return rows


def _passes(model: Path, texts: list[str]) -> list[float]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        passes = [pool.apply(_one_pass, (model, texts)) for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*passes, strict=True)]


def _one_pass(model: Path, texts: list[str]) -> tuple[float, ...]:
    import fasttext

    Classifier.starter().preload()
    classify = Classifier.starter().classify
    # The binding itself: the Python wrapper around it would only slow fastText down.
    predict = fasttext.FastText._FastText(str(model)).f.predict
    cut = round(len(texts) * (1 - TIMED_SHARE))
    seen, unseen = texts[:cut], texts[cut:]
    cold = _microseconds(lambda text: classify(text).probability, seen[:COLD_MESSAGES])
    for text in seen:
        classify(text)
        predict(_line(text), 1, 0.0, "strict")
    warm = _microseconds(lambda text: classify(text).probability, unseen)
    peer = _microseconds(lambda line: predict(line, 1, 0.0, "strict"), list(map(_line, unseen)))
    return statistics.mean(map(len, unseen)), cold, warm, peer, warm / peer


def _line(text: str) -> str:
    return " ".join(text.lower().split()) + "\n"


def _microseconds(scorer: Scorer, texts: list[str]) -> float:
    started = time.process_time()
    for text in texts:
        scorer(text)
    return (time.process_time() - started) / len(texts) * 1e6


def _train_fasttext(rows: Labelled, folder: Path) -> Path:
    import fasttext

    lines = (f"__label__{label} {_line(text)}" for text, label in rows)
    (folder / "rows.txt").write_text("".join(lines), encoding="utf-8")
    options = {"wordNgrams": 2, "minn": 3, "maxn": 5, "dim": 16, "bucket": 500_000, "epoch": 1}
    model = fasttext.train_supervised(str(folder / "rows.txt"), thread=1, verbose=0, **options)
    model.save_model(str(folder / "model.bin"))
    return folder / "model.bin"


def _other_peers(rows: Labelled) -> dict[str, Scorer]:
    import profanity_check
    from river import feature_extraction, naive_bayes
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    online = feature_extraction.BagOfWords() | naive_bayes.MultinomialNB()
    for text, label in rows[:20_000]:
        online.learn_one(text, label)
    batch = make_pipeline(CountVectorizer(), MultinomialNB()).fit(*zip(*rows[:20_000], strict=True))
    return {
        "river": online.predict_proba_one,
        "scikit-learn": lambda text: batch.predict_proba([text]),
        "alt-profanity-check": lambda text: profanity_check.predict_prob([text]),
    }
