import pytest

from tests.support.reading import reading


@pytest.mark.parametrize(
    "markup",
    [
        "<@123456789>",
        "<@!123> <@&456> <#789>",
        "<:idiot:123><a:loser:456>",
        "<t:1700000000:R>",
        "</ban:123>",
        "@everyone @here",
        "https://gifs.example/view/stupid-idiot__cat",
        "<HTTP://IDIOT.example>",
        "||https://idiot.example||",
        "www.idiot.com discord.gg/idiot",
        "idiot@example.com",
    ],
)
def test_markup_is_not_prose(markup):
    assert reading(f"see {markup} now") == "see now"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("hi<@1>there", "hi there"),
        ("[you idiot](https://a.example/moron)", "you idiot"),
        ("||https://a.example||idiot", "idiot"),
        ("# idiot\n-# idiot\n> idiot", "idiot idiot idiot"),
        ("||you idiot|| @everyone ```", "you idiot"),
    ],
)
def test_the_words_around_markup_are_read(typed, expected):
    assert reading(typed) == expected


@pytest.mark.parametrize(
    "code",
    [
        "```py\nchild.kill()  # dumb hack\n```",
        "```js\n// dumb hack\nconst idiot = new Loser();\n```",
        "```\nif (moron) { die(); }\n```",
        "`kill -9 idiot`",
        "`stupid_users.idiot`",
        "`losers[0] -> trash`",
    ],
)
def test_code_gives_no_words(code):
    assert reading(f"see {code} now") == "see now"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("```\nyou are a worthless idiot\n```", "you are a worthless idiot"),
        ("```py\nyou are a worthless idiot\n```", "you are a worthless idiot"),
        ("```idiot```", "idiot"),
        ("```stupid loser\nidiot```", "stupid loser idiot"),
        ("```idiot\n```", "idiot"),
        ("`idiot;`", "idiot"),
        ("```py\nx = f()  # go kill yourself\n```", "go kill yourself"),
        ('`print("you idiot")`', "you idiot"),
        ('`print("你是白痴")`', "你 是 白 痴"),
        ("`if (dead || dying || idle) respawn();`", "dead dying idle"),
    ],
)
def test_a_fence_does_not_hide_prose(typed, expected):
    assert reading(typed) == expected
