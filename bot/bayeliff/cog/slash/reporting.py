"""The members' menu, Report to moderators."""

from typing import Self

import discord

from bayeliff.cog.interactions import Call, begin, check, explaining
from bayeliff.cog.views import PrivateView
from bayeliff.files.reader import storable

LONGEST_REASON = 300
WHO_SEES = "Only moderators will see that the report is yours, and never the person reported."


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
