"""Readers of the labelled English sources."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from scripts.starter.sources.examples import Example
from scripts.starter.sources.readers.formats import Files, records, unzip

# The package's copies of the tweets lost links, names and cut-off words, so they match loosely.
TWEET_NOISE = re.compile(r"https?://\S*|@\w+|RT|\S*\N{HORIZONTAL ELLIPSIS}")
LONGEST_TWEET = 400
OPENING_LETTERS = 20
LOST_LETTERS = 25


def jigsaw(files: Files, _language: str) -> Iterator[Example]:
    """The package shuffles Davidson's tweets in among the comments; they are taken out again."""
    wheel, tweets = files.values()
    lengths = defaultdict(list)
    for tweet in records(tweets):
        opening, length = _outline(tweet["tweet"])
        lengths[opening, tweet["class"] != "2"].append(length)
    for row in records(unzip(wheel, "profanity_check/data/clean_data.csv")):
        example = Example(row["text"], row["is_offensive"] == "1")
        if len(example.text) < LONGEST_TWEET:
            opening, length = _outline(example.text)
            if any(
                abs(each - length) <= LOST_LETTERS for each in lengths[opening, example.abusive]
            ):
                continue
        yield example


def _outline(text: str) -> tuple[str, int]:
    letters = re.sub("[^a-z]", "", TWEET_NOISE.sub("", html.unescape(text)).lower())
    return letters[:OPENING_LETTERS], len(letters)


def civil_spans(files: Files, _language: str) -> Iterator[Example]:
    """The files overlap, and every comment in them was rated toxic."""
    texts = (row.get("comment_text") or row["text"] for row in records(*files.values()))
    return (Example(text, abusive=True) for text in dict.fromkeys(map(str.strip, texts)))


def convabuse(files: Files, _language: str) -> Iterator[Example]:
    """Each annotator has a column per grade, and negative grades are abuse. Ties are dropped."""
    for row in records(*files.values()):
        grades = [
            int(column.rpartition(".")[2])
            for column, chosen in row.items()
            if "_is_abuse." in column and chosen.startswith("1")
        ]
        against = sum(grade < 0 for grade in grades)
        if 2 * against != len(grades):
            yield Example(row["user"], 2 * against > len(grades), f"{against}/{len(grades)}")


def edos(files: Files, _language: str) -> Iterator[Example]:
    for row in records(*files.values()):
        yield Example(row["text"], row["label_sexist"] == "sexist", row["label_category"])


def hatemoji(files: Files, _language: str) -> Iterator[Example]:
    for row in records(*files.values()):
        yield Example(row["text"], row["label_gold"] == "1", row["type"])


def hatexplain(files: Files, _language: str) -> Iterator[Example]:
    """Only posts in the authors' splits, which leave out those that annotators could not decide."""
    splits, posts = files.values()
    decided = {post for split in json.loads(splits).values() for post in split}
    for row in records(posts):
        if row[""] in decided:
            tag = ("normal", "hate", "offensive")[int(row["category"])]
            yield Example(row["text"], tag != "normal", tag)
