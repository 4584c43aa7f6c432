"""What stands in a message besides words: kinds of link, pings, and personal details."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bayeliff.text.characters import latin_letters, look_alikes
from bayeliff.text.links import SITES, Link, find_links, read_table

MASS_MENTIONS = 5
SHORTEST_NAME = 6  # a shorter one has too many honest neighbours to be told from them
LONG_NAME = 12  # nobody comes within two letters of so long a name by chance

_DETAILS = [
    (each["name"], re.compile(each["sign"]).search, each["pattern"])
    for each in read_table("details.toml")["detail"]
]
_compiled = cache(lambda pattern: re.compile(pattern, re.VERBOSE))  # late, for a quick start
DETAILS = frozenset(name for name, _, _ in _DETAILS)
FALSE_LINKS = frozenset({"look-alike site", "masked link"})

_HIDDEN = re.compile(rf"\[({'|'.join(DETAILS)})\]")
_EVERYONE = re.compile(r"@(?:everyone|here)\b")
_MENTION = re.compile(r"<@[!&]?\d+>")
_OWNERS = {host: owner[0] for owner in SITES["owners"] for host in owner}
_BAIT = re.compile("|".join(SITES["bait"]), re.IGNORECASE)
_BORROWED = re.compile("|".join(SITES["imitated"] + SITES["borrowed"]))
_ADDRESS_IN_FRONT = re.compile(rf"\b(?:{'|'.join(SITES['imitated'])})[.-](?:com|gg)[.-]")
_ALIKE_LETTERS = str.maketrans("0134l5", "oieais")

# One set of characters comes first, which makes the search quick.
may_have_shapes = re.compile(r"[\d@\[<.:](?:(?<![.:])|(?<=\.)[^\s.]|/)").search


class Shape(NamedTuple):
    name: str
    start: int
    end: int


def shapes(text: str) -> list[Shape]:
    """Every shape, in order. A link may have several, with one span; no others overlap."""
    if not may_have_shapes(text):
        return []
    found = [Shape(name, *x[:2]) for x in find_links(text) for name in _link_shapes(x, text)]
    found += _details(text)
    if "@" in text:
        found += _pings(text)
    kept: list[Shape] = []
    for shape in sorted(found, key=lambda shape: (shape.start, -shape.end)):
        name, start, end = kept[-1] if kept else ("", 0, 0)
        if shape.start >= end or (shape[1:] == (start, end) and name not in DETAILS):
            kept.append(shape)
    return kept


def hide_details(text: str) -> str:
    """With `[phone number]` and the like in their place, which read as the same shapes."""
    for name, start, end in reversed(shapes(text)):
        if name in DETAILS:
            text = f"{text[:start]}[{name}]{text[end:]}"
    return text


def _details(text: str) -> Iterator[Shape]:
    # The one capital whose lower case is longer would shift the spans.
    lower = text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()
    for name, sign, pattern in _DETAILS:
        for match in _compiled(pattern).finditer(lower) if sign(lower) else ():
            yield Shape(name, *match.span())
    if "[" in text:
        yield from (Shape(match[1], *match.span()) for match in _HIDDEN.finditer(text))


def _pings(text: str) -> Iterator[Shape]:
    yield from (Shape("ping for everyone", *ping.span()) for ping in _EVERYONE.finditer(text))
    if len(mentions := {each[0]: each for each in _MENTION.finditer(text)}) >= MASS_MENTIONS:
        yield Shape("mass mentions", *next(iter(mentions.values())).span())


def _link_shapes(link: Link, text: str) -> list[str]:
    mask = unicodedata.normalize("NFKC", link.shown).replace(" .", ".")
    shown = (each for each in find_links(mask) if not _is_only_named(each, mask))
    if link.disguised or any(_misleads(each, link) for each in shown):
        return ["masked link"]
    if link.path and link.is_under(SITES["invites"]):
        return ["invite"]
    if _owner(link):
        return ["well-known link"]
    if _imitates(link):
        return ["link", "borrowed name"] if _is_only_named(link, text) else ["look-alike site"]
    signs = {
        "short link" if link.host in SITES["shorteners"] else "link": True,
        "borrowed name": _BORROWED.search(link.host),
        "bait in a site's name" if _BAIT.search(link.host) else "bait in a link": (
            _BAIT.search(link.address)
        ),
        "program to download": link.path.rpartition(".")[2].lower() in SITES["programs"],
        "cheap domain": link.host.rpartition(".")[2] in SITES["cheap_endings"],
    }
    return [name for name, present in signs.items() if present]


def _is_only_named(link: Link, text: str) -> bool:
    """A site's bare name among words is talk about it, as in a warning or a headline."""
    typed = text[link.start : link.end]
    return "/" not in typed and not link.path and typed != text.strip("*_~|`<> \n")


def _owner(link: Link) -> str | None:
    """The main site of whoever owns the link's, if that is well known."""
    hosts = link.hosts
    if regional := re.fullmatch(r"(\w+)\.(?:com|(?:com?\.)?\w\w)", link.site):
        hosts.append(f"{regional[1]}.*")
    return next((_OWNERS[host] for host in hosts if host in _OWNERS), None)


def _misleads(shown: Link, link: Link) -> bool:
    """A well-known site is safe to open under any name, except where anybody may put a page."""
    if owner := _owner(link):
        is_open = link.is_under(SITES["invites"] + SITES["open_to_all"])
        return is_open and _owner(shown) not in (owner, None)
    return shown.site != link.site


def _imitates(link: Link) -> bool:
    """A well-known name misspelt, joined to bait, or put with its ending before another's."""
    from ada_url import idna_to_unicode

    host, site = idna_to_unicode(link.host), idna_to_unicode(link.site)
    name, _, ending = site.partition(".")
    baited = _BAIT.search(site) and any(each in _skeleton(name) for each in _IMITATED.values())
    words = {*re.split("[.-]", host.removesuffix(ending)), name.replace("-", "")}
    return bool(baited or _ADDRESS_IN_FRONT.search(host) or any(map(_is_misspelt, words)))


def _is_misspelt(word: str) -> bool:
    from rapidfuzz.distance import OSA

    if len(word) < SHORTEST_NAME - 1 or word in SITES["namesakes"]:
        return False
    plain = _skeleton(word)
    # Fan sites add a letter or two to a name that they spell rightly.
    spelt_rightly = any(name in word for name in _IMITATED)
    for name, skeleton in _IMITATED.items():
        typos = OSA.distance(plain, skeleton)
        if typos <= 2 if len(name) >= LONG_NAME else typos <= 1 and not spelt_rightly:
            return plain[0] == skeleton[0]
    return _NAMES.get(plain, word) != word


def _skeleton(word: str) -> str:
    """The same for words that look the same."""
    if not word.isascii():
        twins = (next(filter(str.isascii, [c, *look_alikes(c)]), c) for c in word)
        word = "".join(c if c.isascii() else latin_letters(c) for c in twins).lower()
    return word.replace("rn", "m").replace("cl", "d").replace("vv", "w").translate(_ALIKE_LETTERS)


_IMITATED: dict[str, str] = {name: _skeleton(name) for name in SITES["imitated"]}
_NAMES: dict[str, str] = {
    _skeleton(name): name
    for host in _OWNERS
    if len(name := host.partition(".")[0]) >= SHORTEST_NAME
}
