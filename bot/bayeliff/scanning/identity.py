"""When two texts are the same, for labels and for grouping: the same words and the same links."""

import re

from bayeliff.text.markup import LINK

VERSION = 1  # raise it whenever any text would get another key

_LINKS = re.compile(LINK, re.VERBOSE | re.IGNORECASE | re.ASCII)
_PARTS = re.compile(r"(?:\w+://)?(?:www\.)?([^/?#]*)([^#]*)", re.IGNORECASE)
_AFTER_A_LINK = ".,:;!?'\")]*_~|/"


def links(text: str) -> list[str]:
    """Each link once, without what does not change where it leads."""
    if "/" not in text and "www." not in text.lower():
        return []
    found = (_PARTS.match(link.rstrip(_AFTER_A_LINK)) for link in _LINKS.findall(text))
    return sorted({parts[1].lower() + parts[2] for parts in found if parts})


def without_links(text: str) -> str:
    return _LINKS.sub(" ", text)


def key_of(text: str, words: str) -> str:
    """The key of a text whose normalised words are `words`, such as `lol <bad.example/x>`."""
    found = links(text)
    return " ".join([words, *(f"<{link}>" for link in found)]).lstrip() if found else words
