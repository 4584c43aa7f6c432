import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayeliff.text.links import SITES, addresses, find_links

SPELLINGS = {
    "discord.gg/q7Code": [
        "discord.gg/q7Code",
        "join:https://discord.gg/q7Code?event=1!",
        "discord.com/invite\\q7Code",
        "https://canary.discordapp.com/invite/q7Code/",
        "discord.gg/%71%37Code",
        "https://%64iscord.gg./x/../q7Code",
        "<https://dis\ncord.gg/q7\nCode>",
        "> <ht\n> tps:/\\discord\n> .gg/q7Code>",
        "https://discord\N{IDEOGRAPHIC FULL STOP}gg/q7Code",
        "||discord.gg/q7Code||",
    ],
    "bit.ly/abc12": [
        "look...bit.ly/abc12",
        "(see HTTP://WWW.Bit.ly:80/abc12#top).",
        "[here](https://bit.ly/abc12)now",
        "**__bit.ly/abc12__**",
        "click.https://me@bit.ly/abc12",
    ],
    "scam-site.com": ["scam-site.com.", "去scam-site.com看", "scam-\N{ZERO WIDTH SPACE}site.com"],
    "en.wikipedia.org/wiki/Go_(game)": ["(https://en.wikipedia.org/wiki/Go_(game))"],
    "a.example/?q=1": ["https://a.example?q=1", "https://a.example/?q=1"],
}


@pytest.mark.parametrize(
    ("address", "text"), [(address, text) for address in SPELLINGS for text in SPELLINGS[address]]
)
def test_every_spelling_of_a_link_has_one_address(address, text):
    assert addresses(text) == [address]


@pytest.mark.parametrize(
    "text",
    [
        "had fun.live a little, e.g. at 3.30/4.30",
        "edit main.py and node.js/deno",
        "sam.io@mail.example.org",
        "<@123> <:hi:123> :/ <https is old>",
        "https://[broken",
    ],
)
def test_prose_holds_no_link(text):
    assert find_links(text) == []


def test_a_masked_link_leaves_its_words_outside_its_span():
    text = "see [my page](<https://blog.bbc.co.uk/a>), ok"
    (link,) = find_links(text)
    assert text[link.start : link.end] == "<https://blog.bbc.co.uk/a>"
    assert (link.shown, link.site) == ("my page", "bbc.co.uk")


@pytest.mark.parametrize(
    ("text", "everyday"),
    [
        ("https://media.tenor.com/a.gif", True),
        ("https://discord.com/channels/1/2", True),
        ("https://discord.com/oauth2", False),
        ("https://nottenor.com/a", False),
        ("https://tenor.com.bad.example/tenor.com/", False),
    ],
)
def test_a_link_is_under_a_host_or_a_folder(text, everyday):
    assert find_links(text)[0].is_under(SITES["everyday"]) == everyday


_PIECES = [
    "https://",
    "a",
    ".com",
    "/",
    "\\",
    "<",
    ">",
    "\n",
    "](",
    "[",
    ")",
    "%",
    "@",
    "é",
    "\ud800",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_any_text_gives_links_in_order_and_inside_it(text):
    edges = [edge for link in find_links(text, any_name=True) for edge in link[:2]]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
