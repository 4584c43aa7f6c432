"""The tour and the replay. People follow a script; everything said of the bot is observed."""

import asyncio
import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from discord import ActionRow, Button, Embed, Message

from bayeliff.demo.community import SCENES, Community, flagged, idle, temporary_community
from bayeliff.files import Row
from bayeliff.state.app import DAY

CARDS_SHOWN = 3
MAX_MESSAGE = 4_000  # The most that a member can type.
ROWS_AT_ONCE = 20  # The bot gets a turn after each so many.

Voice = Literal["heading", "person", "bot", "note"]
Tell = Callable[[Voice, str], None]

_MARKUP = re.compile(
    r"\\(?P<escaped>\W|_)"
    r"|<(?P<sigil>[@#])&?(?P<id>\d+)>"
    r"|\[(?P<label>[^]]*)]\(\S+?\)"
    r"|<t:(?P<time>\d+):\w>"
    r"|\*+|__|`|^-# |\N{ZERO WIDTH SPACE}"
)


async def tour(tell: Tell) -> None:
    """In two servers: at this pace, one would have so many cards that they made a flood."""
    tell("note", "The real bot, on a simulated Discord. Every score is computed now.")
    numbers = itertools.count(1)
    for part in (Tour.conversations, Tour.learning):
        async with temporary_community() as community:
            await part(Tour(community, tell, numbers))


class Tour:
    def __init__(self, community: Community, tell: Tell, numbers: Iterator[int]) -> None:
        self._community = community
        self._tell = tell
        self._numbers = numbers  # For the headings.

    async def conversations(self) -> None:
        await self._play("Ordinary chat, swearing included", "calm", "swearing")
        await self._play("Abuse", "abuse", whole_card=True)
        await self._play("A pile-on", "pile_on", whole_card=True)
        await self._play("Banter between friends", "banter", whole_card=True)
        await self._play("A hacked account", "hacked", whole_card=True)

    async def learning(self) -> None:
        others = "threat_and_scam", "distress", "languages"
        await self._play("In another server: other kinds of harm, and other languages", *others)
        await self._lesson()
        before = await self._score(SCENES["after_restart"].lines[0].text)
        await self._community.restart()
        (message,) = await self._play("The bot restarts", "after_restart")
        kept = await self._score(message.content) == before
        outcome = "Nothing was forgotten" if kept else "Something changed"
        self._tell("note", f"{outcome}: before the restart that sentence scored {before}.")

    async def _lesson(self) -> None:
        said = await self._play("An insult that this server made up", "lesson")
        untaught = await self._score(unseen := SCENES["lesson"].draft)
        self._heading("A moderator labels those three messages")
        for message in said:
            await self._label(message)
        self._heading("A new sentence, which nobody labelled")
        speaker = self._community.arrival()
        await self._observe(self._community.env.say(speaker, self._community.chat, unseen))
        self._tell("note", f"Before the three labels it scored {untaught}.")

    def _heading(self, title: str) -> None:
        self._tell("heading", f"{next(self._numbers)}. {title}")

    async def _play(self, title: str, *names: str, whole_card: bool = False) -> list[Message]:
        self._heading(title)
        review, said = self._community.review, []
        earlier = len(review.history())
        for name in names:
            for message in self._community.play(SCENES[name]):
                await self._observe(message)
                said.append(message)
        if whole_card:
            for card in review.history()[earlier:]:
                self._quote(card)
        return said

    async def _observe(self, message: Message) -> None:
        """Tell a message that was just said, and what the bot then did in the review channel."""
        review = self._community.review
        before = {card: card.embeds for card in review.history()}
        self._tell("person", _spoken(message, self._community))
        await idle(self._community.bot.cog)
        changed = [card for card in review.history() if card.embeds != before.get(card)]
        for card in changed:
            news = "That card changes" if card in before else f"A card in #{review.name}"
            self._tell("note", f"{news}: {card.embeds[0].title}.")
        if not changed:
            score = f" Score: {await self._score(message.content)}." if message.content else ""
            self._tell("note", f"No card.{score}")

    async def _label(self, message: Message) -> None:
        name, text = self._community.moderator.name, message.content
        typed = f'/bayeliff label message:<"{text}"> verdict:abusive kind:insult'
        self._tell("person", f"{name}: {typed}")
        link = message.jump_url
        self._quote(await self._command("label", message=link, verdict="abusive", kind="insult"))

    async def _score(self, text: str) -> str:
        """As `/bayeliff check` gives it."""
        fields = (await self._command("check", text=text)).embeds[0].fields
        return next(str(each.value) for each in fields if each.name == "Score").partition(".")[0]

    async def _command(self, name: str, **values: str) -> Message:
        moderator, review = self._community.moderator, self._community.review
        answer = (await moderator.slash(review, f"bayeliff {name}", **values)).response
        assert answer is not None
        return answer.message

    def _quote(self, message: Message) -> None:
        for line in _lines(message, self._community):
            self._tell("bot", line)


async def replay(rows: Iterable[Row], tell: Tell) -> None:
    async with temporary_community() as community:
        cog = community.bot.cog
        await idle(cog)  # Otherwise later rows overtake those that wait for the model.
        started = time.perf_counter()
        counts = await _send(rows, community)
        seconds = time.perf_counter() - started
        await idle(cog)
        cases, cards = len(await flagged(cog)), community.review.history()
    for number, card in enumerate(cards[:CARDS_SHOWN], 1):
        tell("heading", f"Card {number} of {len(cards):,}")
        for line in _lines(card, community):
            tell("bot", line)
    tell("heading", "The replay")
    tell("note", f"Sent: {counts['sent']:,} in {seconds:.1f} s, each from a different member.")
    if counts["skipped"]:
        tell("note", f"Skipped as empty or too long for Discord: {counts['skipped']:,}.")
    tell("note", f"Flagged: {cases:,}. Cards posted: {len(cards):,}.")
    if cases > len(cards):
        tell("note", "Repeats share a card, and so does a flood, which a fast replay is.")


async def _send(rows: Iterable[Row], community: Community) -> Counter[str]:
    """Each from its own member: at this speed the bot would read one author's rows as a burst."""
    counts: Counter[str] = Counter()
    for row in rows:
        possible = row.text.strip() and len(row.text) <= MAX_MESSAGE
        counts["sent" if possible else "skipped"] += 1
        if possible:
            community.env.say_and_forget(f"row {row.number}", community.chat, row.text)
        if counts.total() % ROWS_AT_ONCE == 0:
            await asyncio.sleep(0)
    return counts


def _spoken(message: Message, community: Community) -> str:
    speaker = message.author.name
    if message.reference and isinstance(answered := message.reference.resolved, Message):
        speaker += f", to {answered.author.name}"
    if message.channel.id != community.chat.id:
        speaker += f", in #{message.channel}"
    files = [f"[{file.filename}]" for file in message.attachments]
    return " ".join([f"{speaker}:", *_lines(message, community), *files])


def _lines(message: Message, community: Community) -> list[str]:
    """A message without its markdown, and then its buttons."""
    parts = [message.content, *(part for embed in message.embeds for part in _parts(embed))]
    plain = [_plain(line, community) for part in parts for line in part.splitlines()]
    rows = [row.children for row in message.components if isinstance(row, ActionRow)]
    buttons = [f"[{each.label}]" for row in rows for each in row if isinstance(each, Button)]
    return list(filter(None, [*plain, " ".join(buttons)]))


def _parts(embed: Embed) -> Iterator[str]:
    """With each field on one line."""
    head = embed.author.name, embed.title, embed.description
    fields = (f"{field.name}: {field.value}" for field in embed.fields)
    return filter(None, (*head, *fields, embed.footer.text))


def _when(moment: int) -> str:
    days = int(time.time() - moment) // DAY
    return f"{days:,} days ago" if days > 1 else time.strftime("at %H:%M", time.localtime(moment))


def _plain(line: str, community: Community) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["id"]:
            named = community.find(int(match["id"]))
            return f"{match['sigil']}{named.name if named else 'member'}"
        if match["time"]:
            return _when(int(match["time"]))
        return match["escaped"] or match["label"] or ""

    return _MARKUP.sub(replace, line).strip()
