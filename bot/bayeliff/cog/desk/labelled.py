"""Punishing a message that was labelled by its link or menu, and so may have no card."""

from functools import partial

import discord

from bayeliff.cog import posts
from bayeliff.cog.desk import punishing
from bayeliff.cog.desk.action_text import describe_tried
from bayeliff.cog.desk.ranks import is_owner, outranks
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import PrivateView
from bayeliff.review import sanctions, verdicts
from bayeliff.review.sanctions import TIMEOUTS
from bayeliff.store.cases import Case
from bayeliff.store.labels import Entry


async def offer(
    call: Call, message: discord.Message, entry: Entry, view: PrivateView | None
) -> PrivateView | None:
    """The view with buttons to delete the message, and to time out its author too."""
    post = posts.read(message)
    if post is None or post.author_id == call.member.id:
        return view
    found, author = await call.context.listener.reported(call.server, message)
    if author and outranks(author, call.member):
        return view
    # Like its copies, it is filed for the label and not for a score, so the bot does nothing.
    found = found._replace(reason="copy", source="flag")
    view, act = view or PrivateView(call), partial(_punish, found, entry)
    seconds = await sanctions.fitting_timeout(call.app, found)
    if seconds and call.member.guild_permissions.moderate_members:
        label = f"Delete + time out {TIMEOUTS[seconds]}"
        view.add_answer(label, partial(act, seconds), discord.ButtonStyle.danger)
    view.add_answer("Delete", partial(act, 0))
    return view


async def _punish(found: Case, entry: Entry, seconds: int, call: Call) -> str:
    by = call.member
    case = await verdicts.file_labelled(
        call.app, call.server, found, entry.id, by.id, owner=is_owner(by)
    )
    call.context.intake.watch(found)
    tried = await punishing.punish_one(call, case, seconds)
    return f"{describe_tried(tried)}\nIt is on card {case.card_id}, and on the author's record."


async def still_punished(call: Call, entry: Entry) -> str:
    """Whoever clears a message, or withdraws its label, expects its punishment to end."""
    if entry.message_id and await sanctions.has_timeout(call.app, call.server, entry.message_id):
        return f"<@{entry.author_id}> is still timed out for it. `/bayeliff member` ends that."
    return ""
