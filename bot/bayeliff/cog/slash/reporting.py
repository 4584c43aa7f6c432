"""The members' menu, Report to moderators."""

import discord

from bayeliff.cog.desk import capture
from bayeliff.cog.desk.scanner import is_chat
from bayeliff.cog.interactions import begin
from bayeliff.cog.posts import text_of
from bayeliff.errors import BayeliffError
from bayeliff.review.evidence import with_evidence
from bayeliff.review.filing import Finding


async def report(interaction: discord.Interaction, message: discord.Message) -> None:
    call = await begin(interaction, "member")
    server, desk, text = call.server, call.context, text_of(message)
    if not is_chat(message):
        raise BayeliffError("Only members' messages can be reported, not a bot's or Discord's.")
    case = capture.from_message(server, message, text, call.app.now())
    judgement = await desk.scanner.judged(server, text, message.channel)
    finding = Finding(with_evidence(case, judgement), [message.id], "report")
    if not await desk.reports.file(server, finding, call.member.id):
        await call.reply("Thank you. Moderators have already looked at that message.")
        return
    desk.intake.watch(finding)
    call.app.on_change(server.id)
    await call.reply("Thank you. Only moderators will see your report, and that it is yours.")
