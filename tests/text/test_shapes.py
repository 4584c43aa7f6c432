import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayeliff.text.shapes import FALSE_LINKS, hide_details, shapes


def names(text):
    return [shape.name for shape in shapes(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see you at 5. bring snacks, e.g. crisps, and main.py", []),
        ("https://recipes.example.org/soup/2025550142", ["link"]),
        ("https://store.steampowered.com/app/10", ["well-known link"]),
        ("discord.com/invite/abc or t.me/abc", ["invite", "invite"]),
        ("bit.ly/abc", ["short link"]),
        ("https://a.example/claim/setup.exe", ["link", "bait in a link", "program to download"]),
        ("steam-gifts.xyz", ["link", "borrowed name", "bait in a site's name", "cheap domain"]),
        ("dlscord.com", ["look-alike site"]),
        ("careful, dlscord.com steals accounts", ["link", "borrowed name"]),
        ("@everyone hi", ["ping for everyone"]),
        ("<@1> <@2> <@3> <@4> <@5>", ["mass mentions"]),
        ("<@1> <@1> <@1> <@1> <@1>", []),
    ],
)
def test_shapes(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    "host",
    [
        *(
            "dlscord.com",
            "discrod.gg",
            "d\N{CYRILLIC SMALL LETTER BYELORUSSIAN-UKRAINIAN I}scord.com",
        ),
        *("discörd.com", "dlscord-app.net", "discord-gifts.xyz", "discordnitro.pages.dev"),
        *("stearncommunity.com", "steamcomunnity.ru", "steamcommunity.ru", "steam-community.top"),
        *(
            "discord.com.example.org",
            "roblox.com.ge",
            "paypa1.com",
            "dlscordnitro.com",
            "dlscord.a.org",
            "g00gle.com",
            "rnicrosoft.com",
        ),
    ],
)
def test_a_look_alike(host):
    assert names(f"https://{host}/x") == ["look-alike site"]


@pytest.mark.parametrize(
    "host",
    [
        *("paypal.co.uk", "amazon.com.br", "binance.us", "discord.gift", "cdn.discordapp.com"),
        *(
            "discord.js.org",
            "discord.me",
            "discords.com",
            "discordapi.com",
            "discordpy.readthedocs.io",
            "disboard.org",
        ),
        *("discogs.com", "discard.org", "finance.yahoo.com", "my-finance.com", "paypay.ne.jp"),
        *("steamgifts.com", "steampoweredgiraffe.com", "roblox.fandom.com", "robloxden.com"),
        *("discord.mygame.net", "minicraft.net", "fxtwitter.com", "münchen.de", "пример.рф"),
    ],
)
def test_an_honest_site_is_no_look_alike(host):
    assert FALSE_LINKS.isdisjoint(names(f"https://{host}/login"))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("[discord.com/abc](https://example.org)", True),
        ("[**https://mybank.com**](<https://bit.ly/a>)", True),
        ("[get it at steamcommunity.com/gift](https://sites.google.com/a)", True),
        ("https://discord.com@example.org", True),
        ("<https://exam\nple.org/a>", True),
        ("discord.gg/%61bc", True),
        ("<https://example.org/a\nlong/path>", False),
        ("https://example.org/caf%C3%A9%20au%2Flait?q=%61", False),
        ("[youtube.com/watch](https://youtu.be/x)", False),
        ("[discord.com/invite/a](https://discord.gg/a)", False),
        ("[example.org](https://docs.example.org/x)", False),
        ("[socket.io](https://github.com/socketio)", False),
        ("[Battle.net](https://blizzard.com)", False),
        ("[xbox.com/game](https://store.steampowered.com/app/10)", False),
        ("[discord.gift/abc](https://youtu.be/x)", False),
        ("[discord.gift/abc](https://www.google.com/url?q=x)", True),
        ("[steamcommunity.com/gift](https://t.me/abc)", True),
        ("[steamcommunity\N{ONE DOT LEADER}com/gift](https://example.org)", True),
        ("[steamcommunity .com/gift](https://example.org)", True),
        ("[mybank.com](https://example.org)", True),
        ("[mybank.com is down again](https://example.org)", False),
        ("[main.py](https://example.org)", False),
        ("[my shop](https://example.org)", False),
    ],
)
def test_a_masked_link_shows_one_site_and_opens_another(text, masked):
    assert ("masked link" in names(text)) == masked


DETAILS = {
    "phone number": [
        *("202-555-0142", "(202) 555-0142", "+1 202 555 0142", "2025550142", "202.555.0142"),
        *("555-0142", "07700 900123", "06 39 98 12 34", "612 345 678", "8 (900) 555-01-42"),
        *("010-5550-0142", "13855550142", "98765 43210", "(11) 95550-0142", "1-800-555-0142"),
    ],
    "email": ["sam.o+x@mail.example.org", "Sam@Example.de"],
    "IP address": ["203.0.113.7", "98.137.11.45", "2001:db8::8a2e:370:7334"],
    "street address": [
        *("12 Elm Street", "4410 n. old mill rd", "221b Quill Lane, flat 3", "9 W 44th St"),
        *(
            "4 Quill Drive",
            "17 Cherry Tree Lane",
            "12 Elm St, Fairview, OR 97024",
            "12 rue des Lilas",
            "Calle del Olmo, 12",
            "Lindenstraße 12a",
            "ул. Садовая, д. 5",
        ),
        *("İnönü Caddesi No: 5", "via Verdi 3", "幸福路88号", "은행나무길 12"),
    ],
}


@pytest.mark.parametrize(
    ("name", "detail"), [(name, detail) for name in DETAILS for detail in DETAILS[name]]
)
def test_a_detail_is_hidden_and_keeps_its_shape(name, detail):
    hidden = hide_details(f"İt is ||{detail}||. Yes, {detail}.")
    assert hidden == f"İt is ||[{name}]||. Yes, [{name}]."
    assert names(hidden) == [name, name]


def test_a_lone_digit_is_a_house_number_after_at():
    assert hide_details("he lives at 7 cherry tree lane") == "he lives at [street address]"


def test_details_side_by_side_are_all_hidden():
    hidden = hide_details("sam 19 202-555-0142 12 Elm Street 203.0.113.7")
    assert hidden == "sam 19 [phone number] [street address] [IP address]"


@pytest.mark.parametrize(
    "text",
    [
        "on 2027-01-04 12:30, or 04.01.2027 10 am, or <t:1799000000:R>",
        "<@123456789012345678> has 1 000 000 000 or 1.250.300.400 gold",
        "pi is 3.141592653 and it costs 500-1000, rolls 12 15 18 11 10",
        "version 1.20.4.1 on 192.168.1.20 and 127.0.0.1",
        "3 clueless fools throwing lane, 2 morons close it, 1 silly goose drive",
        "a 2 hour drive, 3 of them top lane, 10 points 1st place, 5 min down the road",
    ],
)
def test_other_numbers_are_no_details(text):
    assert names(text) == []


_PIECES = ["https://", "xn--", "a", "é", ".com", ".", "-", "1", " ", "@", "[", "](", "İ", "\ud800"]


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_any_text_gives_shapes_inside_it(text):
    assert all(0 <= start < end <= len(text) for _, start, end in shapes(text))
