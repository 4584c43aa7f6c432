import pytest

from bayeliff.text.shapes import may_have_shapes, shapes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see you at 5. bring snacks, e.g. crisps, and main.py", set()),
        ("mail me at sam@example.org", set()),
        ("https://recipes.example.org/soup", {"link"}),
        ("https://store.steampowered.com/app/10", {"well-known link"}),
        ("https://discord.gift/abc and https://discordpy.readthedocs.io", {"well-known link"}),
        ("https://finance.yahoo.com https://discard.org", {"link"}),
        ("discord.gg/abc", {"invite"}),
        ("https://bit.ly/abc", {"short link"}),
        ("https://dlscord.com/x", {"link", "look-alike site"}),
        ("https://stearncommunity.com/x", {"link", "look-alike site"}),
        ("https://discord.com.example.org", {"link", "look-alike site"}),
        ("https://discord.com@example.org", {"link"}),
        ("discord-gifts.xyz", {"link", "borrowed name", "bait in a site's name", "cheap domain"}),
        ("[discord.com/abc](https://example.org)", {"link", "masked link"}),
        ("[youtube.com](https://m.youtube.com/x)", {"well-known link"}),
        ("[main.py](https://example.org)", {"link"}),
        ("@everyone hi", {"ping for everyone"}),
        ("<@1> <@2> <@3> <@4> <@5>", {"mass mentions"}),
        ("<@1> <@1> <@1> <@1> <@1>", set()),
    ],
)
def test_shapes(text, expected):
    assert {shape.name for shape in shapes(text)} == expected
    assert may_have_shapes(text) or not expected
