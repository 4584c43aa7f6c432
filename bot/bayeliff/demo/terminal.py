"""The tour and the replay. People follow a script; everything said of the bot is observed."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from bayeliff.demo import lines
from bayeliff.demo.community import Community, temporary_community
from bayeliff.demo.standin import MAX_MESSAGE, Guild, Json, Member, Message, Value
from bayeliff.files import Row

CARDS_SHOWN = 3

Voice = Literal["heading", "person", "bot", "note"]
Tell = Callable[[Voice, str], None]

_MARKUP = re.compile(
    r"\\(?P<escaped>\W|_)"
    r"|<(?P<sigil>[@#])&?(?P<id>\d+)>"
    r"|\[(?P<label>[^]]*)]\(\S+?\)"
    r"|</(?P<command>[\w -]+):\d+>|<t:(?P<time>\d+):\w>"
    r"|\*+|__|`|^-# |\N{ZERO WIDTH SPACE}"
)


async def tour(tell: Tell) -> None:
    async with temporary_community() as community:
        await Tour(community, tell).run()


class Tour:
    def __init__(self, community: Community, tell: Tell) -> None:
        self._community = community
        self._stage = community.stage
        self._tell = tell

    async def run(self) -> None:
        self._tell("note", "The real bot, on a stand-in for Discord. Every score is computed now.")
        async with self._community.bot_running():
            await self._community.set_up()
            await self._day_one()
            await self._lesson()
            before = await self._score(lines.AFTER_RESTART)
        self._tell("heading", "7. The bot restarts")
        async with self._community.bot_running():
            await self._chat(lines.AFTER_RESTART)
            kept = await self._score(lines.AFTER_RESTART) == before
        outcome = "Nothing was forgotten" if kept else "Something changed"
        self._tell("note", f"{outcome}: before the restart that sentence scored {before}.")

    async def _day_one(self) -> None:
        self._tell("heading", "1. Ordinary chat, swearing included")
        for line in (*lines.CALM, lines.SWEARING):
            await self._chat(line)
        self._tell("heading", "2. Abuse")
        await self._chat(lines.ABUSIVE)
        self._tell("heading", "3. Other kinds of harm, and other languages")
        for line in (
            lines.THREAT,
            lines.SCAM,
            lines.DISTRESS,
            *lines.FOREIGN_ABUSE,
            lines.FOREIGN_CALM,
        ):
            await self._chat(line)

    async def _lesson(self) -> None:
        self._tell("heading", "4. An insult that this server made up")
        said = [await self._chat(line) for line in lines.LESSONS]
        untaught = await self._score(lines.UNSEEN)
        self._tell("heading", "5. A moderator labels those three messages")
        for message in said:
            await self._label(message)
        self._tell("heading", "6. A new sentence, which nobody labelled")
        await self._chat(lines.UNSEEN)
        self._tell("note", f"Before the three labels it scored {untaught}.")

    async def _chat(self, text: str) -> Message:
        review = self._community.review
        cards = len(review.messages)
        message = self._community.regular_says(text)
        self._tell("person", f"{message.author.name}: {text}")
        await self._community.idle()
        for card in review.messages[cards:]:
            if cards:  # One whole card is enough to read.
                self._tell("note", f"A card: {card.embeds[0]['title']}.")
            else:
                self._tell("note", f"A card appears in #{review.name}:")
                self._quote(card)
        if len(review.messages) == cards:
            self._tell("note", f"No card. Score: {await self._score(text)}.")
        return message

    async def _label(self, message: Message) -> None:
        name, text = self._community.moderator.name, message.content
        typed = f'/bayeliff label message:<"{text}"> verdict:abusive kind:insult'
        self._tell("person", f"{name}: {typed}")
        self._quote(
            await self._command("label", message=message.link, verdict="abusive", kind="insult")
        )

    async def _score(self, text: str) -> str:
        """As `/bayeliff check` gives it."""
        fields = (await self._command("check", text=text)).embeds[0]["fields"]
        score: str = next(field["value"] for field in fields if field["name"] == "Score")
        return score.partition(".")[0]

    async def _command(self, name: str, **values: Value) -> Message:
        moderator, review = self._community.moderator, self._community.review
        return (await self._stage.command(moderator, review, f"bayeliff {name}", **values)).message

    def _quote(self, message: Message) -> None:
        for line in lines_of(message):
            self._tell("bot", line)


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


def lines_of(message: Message) -> list[str]:
    """One of the bot's messages without its markdown, and then its buttons."""
    parts = [message.content, *(part for embed in message.embeds for part in _parts(embed))]
    server = message.channel.server
    plain = [_plain(line, server) for part in parts for line in part.splitlines()]
    return list(filter(None, [*plain, " ".join(f"[{label}]" for label in message.controls)]))


def _parts(embed: Json) -> list[str]:
    fields = [f"{field['name']}: {field['value']}" for field in embed.get("fields", ())]
    author, footer = embed.get("author", {}), embed.get("footer", {})
    top = [author.get("name", ""), embed.get("title", ""), embed.get("description", "")]
    return [*top, *fields, footer.get("text", "")]


def _when(moment: int) -> str:
    days = int(time.time() - moment) // 86_400
    return f"{days:,} days ago" if days > 1 else time.strftime("at %H:%M", time.localtime(moment))


def _plain(line: str, server: Guild) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["id"]:
            named = server.find(match["id"])
            return match["sigil"] + (named.name if named else "member")
        if match["time"]:
            return _when(int(match["time"]))
        if match["command"]:
            return f"/{match['command']}"
        return match["escaped"] or match["label"] or ""

    return _MARKUP.sub(replace, line).strip()
