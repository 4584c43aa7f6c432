"""What every member can do: report a message, and see or erase their own data in this server."""

import gzip
import io
from asyncio import to_thread
from typing import Self

import discord

from bayeliff import privacy
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call, begin, check, command, explaining
from bayeliff.cog.views import Confirm, PrivateView
from bayeliff.files.reader import storable
from bayeliff.privacy import HOLD_DAYS, confirmed_days

LONGEST_REASON = 300
WHO_SEES = "Only moderators will see that the report is yours, and never the person reported."

FILE_NAME = "bayeliff-data.json"
NOTHING = "Nothing that is linked to you is kept for this server."


async def report(call: Call, message: discord.Message) -> None:
    """Filed before any question is asked, so that closing a form never loses a report."""
    server, context = call.server, call.context
    reported, _ = await context.listener.reported(server, message)
    case = await context.reports.file(server, reported, call.member.id)
    if case is None:
        await call.reply("Thank you. Moderators have already looked at that message.")
        return
    context.intake.watch(reported)
    await call.reply(f"Thank you. {WHO_SEES}", view=_ReasonOffer(call, case.id))


class _ReasonOffer(PrivateView):
    def __init__(self, call: Call, case_id: int) -> None:
        super().__init__(call)
        self._case_id = case_id

    @discord.ui.button(label="Add a reason")
    async def ask(self, interaction: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        async with explaining(interaction):
            check(interaction, "member")  # a form must be the first answer, so nothing is deferred
            await interaction.response.send_modal(_ReasonForm(self._case_id, self.timeout))


class _ReasonForm(discord.ui.Modal):
    def __init__(self, case_id: int, timeout: float | None) -> None:
        super().__init__(title="Your report", timeout=timeout)
        self._case_id = case_id
        self._reason = discord.ui.TextInput[Self](
            custom_id="reason",
            style=discord.TextStyle.paragraph,
            max_length=LONGEST_REASON,
        )
        self.add_item(discord.ui.Label(text="What should moderators know?", component=self._reason))

    async def on_submit(self, interaction: discord.Interaction, /) -> None:
        async with explaining(interaction):
            call = await begin(interaction, "member", in_place=True)
            reason = storable(self._reason.value.strip())
            await call.context.reports.explain(call.server, self._case_id, call.member.id, reason)
            await call.reply(f"Thank you. Your reason was added. {WHO_SEES}")


@command("member", "What this bot keeps about you, and for how long")
async def about(call: Call) -> None:
    config, settings = call.app.config, call.settings
    learns = config.allow_learning and settings.learn
    spot = ", or picked for a spot check" if settings.spot_checks else ""
    period = plural(config.retention_days, "day")
    confirmed = plural(confirmed_days(call.app), "day")
    lines = [
        "Bayeliff scores messages on its operator's machine, and sends them to no other service.",
        "- Recent messages stay in memory for up to 15 minutes, to notice raids and pile-ons.",
        (
            "- Without any text, it remembers for a day where newcomers posted and any warning "
            "signs of grooming, and for 7 days who asked whom to stop."
        ),
        (
            f"- A message or display name is stored only if it is flagged, reported or labelled"
            f"{spot}. With it go your id, name and time of joining, the channel, the "
            "score, links to its attachments, any action taken, and the exchange around it."
        ),
        f"- It is deleted after {period}; if moderators confirm it as abusive, after {confirmed}.",
        f"- A label keeps its text and your id until you erase them; a withdrawn one, or a Fine "
        f"one from a private channel, for {period}. "
        + ("Labels train this server's filter." if learns else "Learning is off here."),
        "- If you report a message, moderators see that you did.",
        f"- Everything goes {plural(config.departed_days, 'day')} after the bot leaves the server.",
        "`/bayeliff-privacy export` gives you a copy, and `/bayeliff-privacy erase` deletes it.",
    ]
    await call.reply("\n".join(lines))


@command("member", "Get a copy of what this bot keeps about you in this server")
async def export(call: Call) -> None:
    document, name = await privacy.export(call.app, call.guild.id, call.member.id), FILE_NAME
    if document is None:
        await call.reply(NOTHING)
        return
    if len(document) > call.interaction.filesize_limit:
        document, name = await to_thread(gzip.compress, document), f"{name}.gz"
    file = discord.File(io.BytesIO(document), name)
    await call.reply("This is what is kept about you for this server.", file=file)


@command("member", "Erase what this bot keeps about you in this server")
async def erase(call: Call) -> None:
    question = (
        "Erase your stored messages, your id, and what the filter learned from them? This cannot "
        f"be undone. A message that moderators confirm as abusive is first held for {HOLD_DAYS} "
        "days, and they are told that you asked. One that they have yet to review waits for their "
        "decision, or until it expires."
    )
    await call.reply(question, view=Confirm(call, "Erase", _erase))


async def _erase(call: Call) -> str:
    server = call.app.servers.get(call.guild.id)
    if server is None:
        return NOTHING
    cases, labels, hold, was_moderator = await privacy.erase(
        call.app, server, call.member.id, call.member.name
    )
    erased = f"{plural(cases, 'case')}, {plural(labels, 'label')}"
    lines = [f"Erased {erased} and other mentions of you."]
    if hold.confirmed:
        lines.append(
            f"Held until <t:{hold.until:.0f}:f>, and then erased: "
            f"{plural(hold.confirmed, 'message')} confirmed as abusive. "
            "Moderators have been told that you asked."
        )
    if hold.undecided:
        waiting = plural(hold.undecided, "case")
        lines.append(f"Still under review, and erased once closed: {waiting}.")
    if was_moderator:
        lines.append(
            "What you did as a moderator stays, under a code in place of your id, so that it can "
            "still be rolled back. Moderators have been told."
        )
    if call.app.db.log_holds_deleted:
        lines.append(
            "Another program is reading the database, so its log keeps a copy until that program "
            "has finished."
        )
    return "\n".join(lines)
