"""Readers of the labelled sources in languages other than English."""

import html
import io
import re
from collections.abc import Iterator

from openpyxl import load_workbook

from scripts.starter.sources.examples import Example
from scripts.starter.sources.readers.formats import Files, fields, lines, records, unzip


def cold(files: Files, _language: str) -> Iterator[Example]:
    for row in records(*files.values()):
        yield Example(row["TEXT"], row["label"] == "1", row["topic"])


def swsr(files: Files, _language: str) -> Iterator[Example]:
    for row in records(*files.values()):
        yield Example(row["comment_text"], row["label"] == "1", row["category"])


def toldbr(files: Files, _language: str) -> Iterator[Example]:
    (archive,) = files.values()
    for split in ("train", "validation"):
        for row in records(unzip(archive, f"1annotator/ptbr_{split}_1annotator.csv")):
            yield Example(row["text"], row["toxic"] == "1")


def germeval(files: Files, _language: str) -> Iterator[Example]:
    for line in lines(*files.values()):
        text, label, tag = line.rsplit("\t", 2)
        yield Example(re.sub(r"\s*\|LBR\|\s*", "\n", html.unescape(text)), label == "OFFENSE", tag)


def gahd(files: Files, _language: str) -> Iterator[Example]:
    return (Example(row["text"], row["label"] == "1") for row in records(*files.values()))


def beep(files: Files, _language: str) -> Iterator[Example]:
    for row in records(*files.values(), delimiter="\t"):
        yield Example(row["comments"], row["hate"] != "none", row["hate"])


def curse(files: Files, _language: str) -> Iterator[Example]:
    for line in lines(*files.values()):
        text, label = line.rsplit("|", 1)
        yield Example(text, int(label) == 1)


def offenseval(files: Files, _language: str) -> Iterator[Example]:
    _header, *rows = fields(*files.values())
    return (Example(row[1], row[2] == "OFF") for row in rows if len(row) == 3)


def mlma(files: Files, language: str) -> Iterator[Example]:
    """Tweets that are only fearful, or that only some annotators found normal, are dropped."""
    (archive,) = files.values()
    for row in records(unzip(archive, f"hate_speech_mlma/{language}_dataset.csv")):
        labels = set(row["sentiment"].split("_"))
        if labels == {"normal"}:
            yield Example(row["tweet"])
        elif "normal" not in labels and labels != {"fearful"}:
            yield Example(row["tweet"], abusive=True, tag="+".join(sorted(labels)))


def mpold(files: Files, _language: str) -> Iterator[Example]:
    (workbook,) = files.values()
    columns, *rows = load_workbook(io.BytesIO(workbook)).worksheets[0].values
    for row in (dict(zip(columns, cells, strict=True)) for cells in rows):
        if label := row["Majority_Label"]:
            yield Example(str(row["Comment"] or ""), label == "Offensive")


def gold_standard(files: Files, _language: str) -> Iterator[Example]:
    """Only where both coders agree."""
    for row in records(*files.values()):
        if row["coder_1"] == row["coder_2"] != "NA":
            yield Example(row["text"], row["coder_1"] == "1")


def rushold(files: Files, _language: str) -> Iterator[Example]:
    for row in fields(*files.values()):
        if len(row) == 2:
            tag = ("insult", "", "hate", "sexism", "profanity")[int(row[1])]
            yield Example(row[0], bool(tag), tag)


def telegram_spam(files: Files, _language: str) -> Iterator[Example]:
    spam, ham = files.values()
    yield from (Example(text, abusive=True) for text in lines(spam))
    yield from map(Example, lines(ham))
