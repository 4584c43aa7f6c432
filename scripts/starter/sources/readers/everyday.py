"""Readers of the sources that nobody labelled for abuse. All their texts are assumed to be fine."""

import json
import re
from collections.abc import Iterator

from scripts.starter.sources.examples import MENTION, Example
from scripts.starter.sources.readers.formats import Files, decode, fields, lines, records, unzip

IRC_MESSAGE = re.compile(r"\[\d\d:\d\d\] <(?!(?i:l?ubot|floodbot))[^>]+> (.*)")
# Spaces that the splitting added: in "@ ann", "do n't" and "yes ,".
TOKEN_GAPS = re.compile(r"(?<=[@#]) | (?=n't\b|'(?:s|m|d|re|ve|ll)\b|[.,!?])", re.IGNORECASE)
COURSE_LANGUAGES = {"de": "deu", "es": "spa", "fr": "fra", "pt": "por", "ru": "rus"}


def ubuntu_irc(files: Files, _language: str) -> Iterator[Example]:
    """What people wrote, without the server's notices and the channel's bots."""
    matches = map(IRC_MESSAGE.match, lines(*files.values()))
    return (Example(match[1]) for match in matches if match)


def goemotions(files: Files, _language: str) -> Iterator[Example]:
    legend, *splits = files.values()
    emotions = list(lines(legend))
    for row in records(*splits, delimiter="\t", columns=["text", "emotions", "id"]):
        tag = ",".join(emotions[int(number)] for number in row["emotions"].split(","))
        yield Example(row["text"], tag=tag)


def chitchat(files: Files, _language: str) -> Iterator[Example]:
    (wheel,) = files.values()
    for chat in json.loads(unzip(wheel, "chitchat_dataset/dataset.json")).values():
        yield from (Example(message["text"]) for turn in chat["messages"] for message in turn)


def tokenized_tweets(files: Files, _language: str) -> Iterator[Example]:
    """A token and its entity on each line, and a blank line after each tweet."""
    for data in files.values():
        for tweet in re.split(r"\n\s*\n", decode(data)):
            text = " ".join(line.partition("\t")[0] for line in tweet.split("\n"))
            yield Example(TOKEN_GAPS.sub("", text))


def taiga(files: Files, _language: str) -> Iterator[Example]:
    """The treebank's sentences from social media."""
    for data in files.values():
        for sentence in decode(data).split("\n\n"):
            notes = dict(re.findall(r"^# (\w+) = (.*)", sentence, re.MULTILINE))
            if notes.get("genre") == "social":
                yield Example(notes["text"])


def stif(files: Files, _language: str) -> Iterator[Example]:
    """Words such as xxxuserxxx stand for names, numbers and dates."""
    for line in lines(*files.values()):
        yield Example(re.sub(r"xxx[a-z]+xxx", "", line.replace("xxxuserxxx", MENTION)))


def tatoeba(files: Files, language: str) -> Iterator[Example]:
    """A copy is a JSON course, or has a sentence on each line, perhaps after its English."""
    for path, data in files.items():
        if path.endswith(".json"):
            sentences = json.loads(data)["sentences"][COURSE_LANGUAGES[language]]
            for sentence in sentences:
                if "tatoeba.org" in sentence.get("source", ""):
                    yield Example(sentence["text"])
        else:
            yield from (Example(row[-1]) for row in fields(data))


def xpersona(files: Files, language: str) -> Iterator[Example]:
    for data in files.values():
        for chat in json.loads(data):
            for text in (text for exchange in chat["dialogue"] for text in exchange):
                # The Chinese was split into words, which nobody does in chat.
                yield Example(text.replace(" ", "") if language == "zh" else text)


def persona_chat(files: Files, _language: str) -> Iterator[Example]:
    for data in files.values():
        yield from (Example(utterance["text"]) for utterance in json.loads(data)["utterances"])


def hinglish_top(files: Files, _language: str) -> Iterator[Example]:
    for data in files.values():
        _header, *rows = fields(data)
        yield from (Example(row[1]) for row in rows if len(row) > 1)


def chatbot_questions(files: Files, _language: str) -> Iterator[Example]:
    return (Example(row["Q"]) for row in records(*files.values()))
