"""`/bayeliff member`, and its twin in a member's Apps menu."""

import discord
from discord import app_commands

from bayeliff.cog.declaring import command
from bayeliff.cog.desk import member_record
from bayeliff.cog.interactions import begin


@command(description="A member's confirmed cases and what was done; lifts their timeout")
@app_commands.describe(member="Who to look up")
async def member(interaction: discord.Interaction, member: discord.User) -> None:
    await show_record(interaction, member)


async def show_record(interaction: discord.Interaction, user: discord.User) -> None:
    await member_record.show(await begin(interaction, "moderator"), user.id, user.name)
