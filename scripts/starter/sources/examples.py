"""A labelled text, and its tidying."""

import html
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

MENTION = "<@1>"
LINK = "https://example.com"

# Real links and mentions, then the stand-ins that publishers put in their place.
LINKS = re.compile(
    r"https?://[!-~]*|(?:www\.|\b(?:t\.me|discord\.gg|bit\.ly|pic\.twitter\.com)/)[!-~]+"
    r"|@url\b|[{\[<]URL[}\]>]|\b(?:URL|https?)\b",
    re.ASCII,
)
MENTIONS = re.compile(
    r"[\w.+-]+@[\w-]+\.[a-z]{2,4}\b|<@[!&]?\d+>|(?<![A-Za-z0-9])@\w+(?:\.\w+)*"
    r"|@?[{\[]USER(?:NAME)?[}\]]:?|\bUSER\b",
    re.ASCII,
)
RETWEET = re.compile(rf"^RT (?:{MENTION}:?|:)", re.IGNORECASE)
MENTION_RUNS = re.compile(rf"{MENTION}(?:\s+{MENTION})+")


class Example(NamedTuple):
    text: str
    abusive: bool = False
    tag: str = ""  # the publisher's finer label


def digest(name: str, text: str) -> str:
    """A short stand-in for a text of the named source, the same on every machine."""
    return sha256(f"{name}\n{text}".encode()).hexdigest()[:12]


def tidy(text: str) -> str:
    """The text as Discord would show it, naming no real account or site."""
    text = LINKS.sub(f" {LINK} ", html.unescape(text).replace("\\n", " "))
    text = MENTION_RUNS.sub(MENTION, MENTIONS.sub(MENTION, text))
    return " ".join(RETWEET.sub("", text).split())


def tidied(examples: Iterable[Example]) -> Iterator[Example]:
    seen = set()
    for example in examples:
        text = tidy(example.text)
        if text not in seen and "\N{REPLACEMENT CHARACTER}" not in text:
            seen.add(text)
            yield example._replace(text=text)
