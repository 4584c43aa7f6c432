"""`/bayeliff phrases`."""

from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.views import Pages
from bayeliff.errors import BayeliffError
from bayeliff.store.phrases import every
from bayeliff.teaching.phrases import LONGEST_PHRASE, set_phrase

PHRASES_A_PAGE = 15

_RULES = {
    "always-flag": (True, "is now always flagged, through disguises too"),
    "never-flag": (False, "is now left out of the score; the rest of a message still counts"),
    "remove": (None, "is an ordinary phrase again"),
}


@command(description="List or change the always-flag and never-flag phrases")
@app_commands.describe(phrase="Leave this out to see the list", rule="What to do with the phrase")
async def phrases(
    interaction: discord.Interaction,
    phrase: app_commands.Range[str, 1, LONGEST_PHRASE] | None = None,
    rule: Literal["always-flag", "never-flag", "remove"] | None = None,
) -> None:
    call = await begin(interaction, "moderator")
    if phrase is None and rule is None:
        await _list(call)
    elif phrase is None or rule is None:
        raise BayeliffError("Give both a phrase and a rule, or neither to see the list.")
    else:
        flag, effect = _RULES[rule]
        await set_phrase(call.app, call.server, phrase, flag)
        await call.reply(f'"{display.one_line(phrase, 400)}" {effect}.')


async def _list(call: Call) -> None:
    rules = await every(call.app.db.reader, call.server.id)
    lines = sorted(
        f"**{'Always' if flag else 'Never'} flag:** {display.one_line(text, 200)}"
        for text, flag in rules.items()
    )

    async def render(_: Call, page: int) -> discord.Embed:
        shown = lines[page * PHRASES_A_PAGE :][:PHRASES_A_PAGE]
        return discord.Embed(title="Phrases", description="\n".join(shown) or "None yet.")

    await Pages(call, len(lines), PHRASES_A_PAGE, render).show(call)
