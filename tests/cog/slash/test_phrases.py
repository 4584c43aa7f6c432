import pytest

from bayeliff.cog.slash.phrases import meaning
from bayeliff.scanning.phrases import parse
from tests.support.community import ABUSE, said
from tests.support.desk import card


@pytest.mark.parametrize(
    ("phrase", "words"),
    [
        ("Free nitro", 'whole words "free nitro", or run together as "freenitro", through disg'),
        ("sh!t", 'the whole word "shit", through'),
        ("coño", "but only with ñ"),
        ("snorf*", 'any word or link that starts with "snorf"'),
        ("*lass*", "That includes everyday words, such as class"),
        ("*glorp*", 'that holds "glorp"'),
        ("https://bad.example/", 'the address "bad.example", its pages and its subdomains'),
        ("steam.*", 'any address that starts with "steam."'),
        ("discord.com/invite/", "every invite"),
        ("ズンドコベロ", 'the whole word "ズンドコベロ", through'),
        ("18+", 'exactly "18+", in capitals or not, but not through disguises'),
        ("join discord.gg/scam", "To catch the link by itself, add it alone"),
    ],
)
def test_what_a_phrase_is_said_to_match(phrase, words):
    assert words in meaning(parse(phrase))


async def test_each_phrase_of_a_list_is_explained_and_flags(community):
    reply = said(await community.moderate("phrases", phrase="snorf*, 18+", rule="always-flag"))
    assert 'starts with "snorf"' in reply
    assert 'exactly "18+"' in reply
    await community.member.send(community.chat, "i am 18")
    assert not community.review.history()
    await community.member.send(community.chat, "an 18+ server")
    assert len(community.review.history()) == 1


async def test_the_reply_says_when_another_rule_outranks_the_new_one(community):
    await community.moderate("phrases", phrase="turnip", rule="always-flag")
    reply = await community.moderate("phrases", phrase="purple turnip", rule="never-flag")
    assert "is still flagged: the always-flag phrase **turnip**" in said(reply)


async def test_stored_phrases_are_suggested_after_what_is_typed(community):
    await community.moderate("phrases", phrase="snorfling, glorp", rule="always-flag")
    found = await community.mod.autocomplete(community.chat, "bayeliff phrases", "phrase", "Snor")
    assert [choice["value"] for choice in found] == ["Snor", "snorfling"]


@pytest.mark.parametrize(
    ("text", "title"),
    [("thanks, the turnip is 18+", "Likely abuse"), (f"{ABUSE}, 18+", "Likely abuse · insult")],
)
async def test_a_phrase_alone_gives_its_card_no_kind(community, text, title):
    await community.moderate("phrases", phrase="18+", rule="always-flag")
    await community.member.send(community.chat, text)
    assert card(community).embeds[0].title == title
    checked = said(await community.moderate("check", text=text))
    assert ("flagged, as" in checked) == ("insult" in title)
