"""What `bayeliff doctor` asks Discord. It uses no gateway, so a running bot is not disturbed."""

from collections.abc import AsyncIterator, Mapping

import discord

from bayeliff.cog.access import missing_permissions
from bayeliff.cog.standalone.running import INTENT_OFF, invite_link, read_token, refusals_explained
from bayeliff.state.health import Remark
from bayeliff.state.server import Server


async def examine_discord(servers: Mapping[int, Server]) -> AsyncIterator[Remark]:
    with refusals_explained():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await client.login(read_token())
            yield Remark("ok", f"The token belongs to {client.user}.")
            yield _intent(client.application_flags)
            guilds = [guild async for guild in client.fetch_guilds(limit=None)]
            if not guilds:
                yield Remark(
                    "warning", f"The bot is in no server. Invite it: {invite_link(client)}"
                )
            for guild in guilds:
                status, text = await _examine_server(client, servers.get(guild.id))
                yield Remark(status, f"{guild.name} ({guild.id}): {text}")


def _intent(flags: discord.ApplicationFlags) -> Remark:
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        return Remark("ok", "The Message Content intent is on.")
    return Remark("problem", INTENT_OFF)


async def _examine_server(client: discord.Client, server: Server | None) -> Remark:
    if server is None or server.settings.review_channel_id is None:
        return Remark("warning", "not set up in this database. Run /bayeliff-admin setup.")
    assert client.user is not None
    guild = await client.fetch_guild(server.id)
    try:
        review = await guild.fetch_channel(server.settings.review_channel_id)
    except (discord.NotFound, discord.Forbidden):
        return Remark("problem", "the review channel is gone or hidden. Run setup again.")
    assert not isinstance(review, discord.Thread)
    for_cards, for_actions = missing_permissions(review, await guild.fetch_member(client.user.id))
    if for_cards:
        return Remark("problem", f"cards cannot be posted without {', '.join(for_cards)}.")
    if for_actions:
        return Remark("warning", f"the cards' action buttons need {', '.join(for_actions)}.")
    return Remark("ok", f"cards go to #{review.name}, and no permission is missing.")
