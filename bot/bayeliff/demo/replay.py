"""Sends a file of messages through the real bot, and reports what the bot made of them."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator

from bayeliff.demo.community import temporary_community
from bayeliff.demo.standin import MAX_MESSAGE, Guild, Member
from bayeliff.demo.transcript import Tell, lines_of
from bayeliff.files import Row

CARDS_SHOWN = 3


async def replay(rows: Iterable[Row], tell: Tell) -> None:
    async with temporary_community() as community, community.bot_running():
        await community.set_up()
        await community.idle()  # Otherwise later rows overtake those that wait for the model.
        counts: Counter[str] = Counter()
        started = time.perf_counter()
        await community.stage.pump(community.chat, _as_chat(rows, community.server, counts))
        seconds = time.perf_counter() - started
        await community.idle()
        flagged = len(await community.flagged())
    cards = community.review.messages
    for number, card in enumerate(cards[:CARDS_SHOWN], 1):
        tell("heading", f"Card {number} of {len(cards):,}")
        for line in lines_of(card):
            tell("bot", line)
    tell("heading", "The replay")
    tell("note", f"Sent: {counts['sent']:,} in {seconds:.1f} s, each from a different member.")
    if counts["skipped"]:
        tell("note", f"Skipped as empty or too long for Discord: {counts['skipped']:,}.")
    tell("note", f"Flagged: {flagged:,}. Cards posted: {len(cards):,}.")
    if flagged > len(cards):
        tell("note", "Repeats share a card, and so does a flood, which a fast replay is.")


def _as_chat(
    rows: Iterable[Row], server: Guild, counts: Counter[str]
) -> Iterator[tuple[Member, str]]:
    """At this speed the bot would read one author's rows as a single burst."""
    for row in rows:
        possible = row.text.strip() and len(row.text) <= MAX_MESSAGE
        counts["sent" if possible else "skipped"] += 1
        if possible:
            yield Member(server, f"row {row.number}"), row.text
