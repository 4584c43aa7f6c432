"""The members' menu, Report to moderators."""

import discord

from bayeliff.cog.interactions import begin


async def report(interaction: discord.Interaction, message: discord.Message) -> None:
    call = await begin(interaction, "member")
    server, desk = call.server, call.context
    finding = await desk.listener.reported(server, message)
    if not await desk.reports.file(server, finding, call.member.id):
        await call.reply("Thank you. Moderators have already looked at that message.")
        return
    desk.intake.watch(finding)
    call.app.on_change(server.id)
    await call.reply("Thank you. Only moderators will see your report, and that it is yours.")
