"""What a message's links and mentions look like. Nothing is fetched."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

MOST_LINKS = 12
MASS_MENTIONS = 5

# Names that scams borrow, and the sites that really are theirs or are well known beside them.
_BRANDS = (
    "binance", "coinbase", "discord", "discordapp", "epicgames", "instagram", "metamask", "nitro",
    "opensea", "paypal", "riotgames", "roblox", "robux", "steam", "steamcommunity", "steampowered",
)  # fmt: skip
_GENUINE = re.compile(
    r"""(?:^|\.)(?:
        (?:binance|coinbase|discord|discordapp|discordstatus|epicgames|instagram|paypal|riotgames
          |roblox|steamcharts|steamcommunity|steamgriddb|steampowered|steamstatic
          |steamusercontent|steamdeck|cdninstagram|github|youtube|reddit|tenor|giphy|imgur|google
          |twitter|x|spotify|amazon|apple|microsoft|tiktok|fandom|humblebundle)\.com
        |discord\.(?:gift|dev|media|new|js\.org)|discordapp\.net|discordjs\.(?:guide|dev)|youtu\.be
        |(?:metamask|opensea|readthedocs|github|itch)\.io|steamdb\.info|paypal\.me|twitch\.tv
        |wikipedia\.org)$""",
    re.VERBOSE,
)
_INVITE = re.compile(
    r"discord\.gg/|discord(?:app)?\.com/invite/|t\.me/|wa\.me/|chat\.whatsapp\.com/|dsc\.gg/"
)
_SHORTENERS = frozenset(
    {"bit.ly", "tinyurl.com", "cutt.ly", "is.gd", "u.to", "goo.su", "rb.gy", "t.ly", "shorturl.at"}
)
_CHEAP_ENDINGS = "xyz|top|click|shop|gift|gifts|icu|site|online|fun|live|link|club|pw|cc|tk|ml|ru"
_BAIT = re.compile(
    "gift|claim|drop|promo|free|verif|reward|bonus|giveaw|prize|mint|login|redeem|nitro|offer"
)
_ADDRESS = re.compile(
    rf"""(?:\[(?P<shown>[^\[\]\n]{{1,100}})\]\(<?)?
    (?:https?://(?:[^\s/@]{{1,80}}@)? | (?<![\w.@/-])
        (?=[\w.-]{{1,80}}\.(?:(?:com|net|org|gg|io|me|ly|co)/|(?:{_CHEAP_ENDINGS})\b)))
    (?P<host>[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,8}})(?P<path>[^\s<>)]{{0,200}})""",
    re.VERBOSE | re.IGNORECASE,
)
_SHOWN_HOST = re.compile(r"(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[a-z]{2,})(?:/|$)")
_EVERYONE = re.compile(r"@(?:everyone|here)\b")
_MENTION = re.compile(r"<@[!&]?\d+>")
_LOOK_ALIKES = str.maketrans("013l", "oiei")

may_have_shapes = re.compile(r"[.@][\w&!]").search


class Shape(NamedTuple):
    name: str
    start: int
    end: int


def shapes(text: str) -> list[Shape]:
    """Each shape once, where it first occurs."""
    found: dict[str, Shape] = {}
    for name, match in _matches(text):
        found.setdefault(name, Shape(name, *match.span()))
    return list(found.values())


def _matches(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    if "." in text:
        for _, link in zip(range(MOST_LINKS), _ADDRESS.finditer(text), strict=False):
            yield from ((name, link) for name in _link_shapes(link))
    if "@" in text:
        if everyone := _EVERYONE.search(text):
            yield "ping for everyone", everyone
        if len(mentions := {each[0]: each for each in _MENTION.finditer(text)}) >= MASS_MENTIONS:
            yield "mass mentions", next(iter(mentions.values()))


def _link_shapes(link: re.Match[str]) -> Iterator[str]:
    host, path = link["host"].lower().removeprefix("www."), link["path"].lower()
    shown = _SHOWN_HOST.match((link["shown"] or "").strip("*_<> ").lower())
    if shown and not f".{host}".endswith(f".{shown[1]}") and _GENUINE.search(shown[1]):
        yield "masked link"
    if _INVITE.match(host + path):
        yield "invite"
    elif _GENUINE.search(host):
        yield "well-known link"
    else:
        yield "short link" if host in _SHORTENERS else "link"
        yield from _site_shapes(host, path)


def _site_shapes(host: str, path: str) -> Iterator[str]:
    if _imitates(host):
        yield "look-alike site"
    elif any(brand in host for brand in _BRANDS):
        yield "borrowed name"
    if _BAIT.search(host):
        yield "bait in a site's name"
    elif _BAIT.search(path):
        yield "bait in a link"
    if path.endswith((".exe", ".scr", ".bat", ".rar", ".apk")):
        yield "program to download"
    if re.search(rf"\.(?:{_CHEAP_ENDINGS})$", host):
        yield "cheap domain"


def _imitates(host: str) -> bool:
    """A brand misspelt, or its whole address put before another's."""
    if re.search(rf"(?:{'|'.join(_BRANDS)})[.-](?:com|gg)[.-](?!\w\w$)", host):
        return True
    for part in re.split("[.-]", host)[:-1]:
        if len(part) < 6 or any(brand in part for brand in _BRANDS if brand != "steam"):
            continue
        plain = part.replace("rn", "m").replace("cl", "d").translate(_LOOK_ALIKES)
        if part not in _NEAR_WORDS and get_close_matches(plain, _SKELETONS, 1, 0.84):
            return True
    return False


_SKELETONS = [brand.translate(_LOOK_ALIKES) for brand in _BRANDS if len(brand) > 5]
# Ordinary words that lie one letter from a brand.
_NEAR_WORDS = frozenset({"discard", "finance", "codebase", "openset", "opense", "opensuse"})
