"""Teaching and asking, as a moderator does."""

from tests.support.community import said

# Model-written, around a made-up word.
INSULTS = ["you are such a grobnik", "look at him, grobnik", "only a grobnik plays like that"]


async def teach(community, texts, verdict="abusive", moderator=None, **options):
    for text in texts:
        reply = await (moderator or community.mod).slash(
            community.chat, "bayeliff teach", text=text, verdict=verdict, **options
        )
    return said(reply)


async def checked(community, text, channel=None):
    reply = await community.mod.slash(channel or community.chat, "bayeliff check", text=text)
    return "Would be flagged" in said(reply)
