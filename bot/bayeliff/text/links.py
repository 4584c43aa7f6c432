"""The one reader of links. It reads them as a browser or Discord would, and fetches nothing."""

import re
import string
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

VERSION = 2  # raise it whenever any link would get another address
INVITES = "discord.gg", "discord.com/invite", "discordapp.com/invite"  # all read as the first

# A letter or digit of a script that has spaces. The others run straight into a word or a name.
LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7a3]"
# A character of a site's name. Browsers skip the invisible ones.
_NAME = rf"(?:{LETTER}|[-\N{{SOFT HYPHEN}}\N{{ZERO WIDTH SPACE}}\N{{WORD JOINER}}])"
_BREAK = r"[\t\r\n](?:>\ )?"  # inside <>, an address goes on over lines, even quoted ones
_REST = r"(?:[^\s<>`|()\]]++|\([^\s<>()]*+\)|\](?!\()|\|(?!\|))"
_LINK = re.compile(
    rf"""
      < (?P<enclosed> {f"(?:{_BREAK})*+".join(["", *"http", "s?", ":"])} (?:[^\s<>]|{_BREAK})++ ) >
    | (?P<full> (?:https?|ftp|steam):// {_REST}++ )
    | (?<!{_NAME}) (?<!{_NAME}[.@]) (?P<name> {_NAME}++ (?:\.{_NAME}++)++ ) (?!@|://)
      (?P<path> \.? (?::\d+)? [/\\] {_REST}*+ )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MASK = re.compile(r"\[([^\[\]]*)\]\(\s*$")
# A line break before the path, or a needless escape of a letter or digit before the query.
_DISGUISE = re.compile(r"(?i)<[^.]*(?:\.[^/]*)?\n(?!>\Z)|[^?#]*%(?:3\d|[46][1-9a-f]|[57][\da])")
_LONGEST_MASK = 300
_LONGEST_HOST = 255
_AFTER_A_LINK = ".,:;!?'\"]*_~"
_INVITE = re.compile(
    r"(?i)(?:\w+\.)?discord(?:(?:app)?\.com/+invite\b|\.gg(?:/+invite\b)?(?=/))/*([\w-]*)"
)

_may_hold_link = re.compile(r"[.:<](?:(?<=\.)[^\s.]|/|(?<=<)\s*[hH])").search


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


SITES = read_table("sites.toml")


class Link(NamedTuple):
    start: int
    end: int
    host: str  # in lower-case ASCII, without "www."
    path: str  # with the query, and without what cannot change where it leads
    shown: str = ""  # what a reader is shown in its place: a masked link's text, or a user name
    disguised: bool = False  # spelt as only somebody hiding from a filter would spell it

    @property
    def address(self) -> str:
        """The same for every spelling of the link. An invite's is `discord.gg/CODE`."""
        return self.host + self.path

    @property
    def site(self) -> str:
        """The part of the host that somebody registered, such as `bbc.co.uk`."""
        return _suffixes().privatesuffix(self.host) or self.host

    @property
    def hosts(self) -> list[str]:
        """The host, and each that it is a subdomain of."""
        labels = self.host[-_LONGEST_HOST:].split(".")
        return [".".join(labels[at:]) for at in range(len(labels))]

    def is_under(self, places: list[str]) -> bool:
        """Whether it leads to one of these hosts or folders, or to a subdomain of one."""
        folders = tuple(f"{place}/" for place in places)
        return any(f"{host}{self.path}/".startswith(folders) for host in self.hosts)


def find_links(text: str, *, any_name: bool = False) -> list[Link]:
    """The links in a text, in order. With `any_name`, even `main.py` counts as one."""
    if not _may_hold_link(text):
        return []
    found = (m for m in _LINK.finditer(text) if not m["name"] or _names_a_site(m, any_name))
    return [link for match in found if (link := _read(match))]


def addresses(text: str) -> list[str]:
    """Where a text's links lead, sorted, and each once."""
    return sorted({link.address for link in find_links(text)})


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # here, so that a start does not wait for it

    return PublicSuffixList(accept_unknown=False)


def _names_a_site(match: re.Match[str], any_name: bool) -> bool:
    """Many endings are words too, so `had fun.live` needs a further sign that it is an address."""
    name = match["name"].lower()
    ending = name.rpartition(".")[2]
    if any_name:
        return (ending.isalpha() and len(ending) > 1) or (ending.isdigit() and name.count(".") == 3)
    sign = match["path"] or "-" in name or name.startswith("www.") or ending in SITES["endings"]
    return bool(sign and _suffixes().publicsuffix(ending))


def _read(match: re.Match[str]) -> Link | None:
    from ada_url import URL

    start = match.start()
    typed = match[0].rstrip(_AFTER_A_LINK)
    url = re.sub(_BREAK, "", match["enclosed"] or typed)
    try:
        parts = URL(f"https://{url}" if match["name"] else url)
    except ValueError:
        return None
    host = parts.hostname.removeprefix("www.").rstrip(".")
    path = parts.pathname.rstrip("/") + (parts.search and f"/{parts.search}")
    path = quote(unquote(path), safe=string.punctuation)
    if invite := _INVITE.match(host + path):
        host, path = INVITES[0], f"/{invite[1]}".rstrip("/")
    mask = _MASK.search(match.string, max(0, start - _LONGEST_MASK), start)
    shown = mask[1] if mask else parts.username
    return Link(start, start + len(typed), host, path, shown, bool(_DISGUISE.match(typed)))
