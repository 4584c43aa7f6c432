"""The tour and the replay. People follow a script; everything said of the bot is observed."""

import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from bayeliff.demo.community import SCENES, Community, temporary_community
from bayeliff.demo.standin import Value
from bayeliff.demo.standin.world import MAX_MESSAGE, Guild, Json, Member, Message, embed_lines
from bayeliff.files import Row
from bayeliff.state.app import DAY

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
    """In two servers: at this pace, one would have so many cards that they made a flood."""
    tell("note", "The real bot, on a stand-in for Discord. Every score is computed now.")
    numbers = itertools.count(1)
    for part in (Tour.conversations, Tour.learning):
        async with temporary_community() as community:
            await part(Tour(community, tell, numbers))


class Tour:
    def __init__(self, community: Community, tell: Tell, numbers: Iterator[int]) -> None:
        self._community = community
        self._stage = community.stage
        self._tell = tell
        self._numbers = numbers  # For the headings.

    async def conversations(self) -> None:
        async with self._community.bot_running():
            await self._community.set_up()
            await self._play("Ordinary chat, swearing included", "calm", "swearing")
            await self._play("Abuse", "abuse", whole_card=True)
            await self._play("A pile-on", "pile_on", whole_card=True)
            await self._play("Banter between friends", "banter", whole_card=True)
            await self._play("A hacked account", "hacked", whole_card=True)

    async def learning(self) -> None:
        async with self._community.bot_running():
            await self._community.set_up()
            others = "threat_and_scam", "distress", "languages"
            await self._play("In another server: other kinds of harm, and other languages", *others)
            await self._lesson()
            before = await self._score(SCENES["after_restart"].lines[0].text)
        async with self._community.bot_running():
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
        await self._observe(
            self._stage.say(self._community.arrival(), self._community.chat, unseen)
        )
        self._tell("note", f"Before the three labels it scored {untaught}.")

    def _heading(self, title: str) -> None:
        self._tell("heading", f"{next(self._numbers)}. {title}")

    async def _play(self, title: str, *names: str, whole_card: bool = False) -> list[Message]:
        self._heading(title)
        review, said = self._community.review, []
        earlier = len(review.messages)
        for name in names:
            for message in self._community.play(SCENES[name]):
                await self._observe(message)
                said.append(message)
        if whole_card:
            for card in review.messages[earlier:]:
                self._quote(card)
        return said

    async def _observe(self, message: Message) -> None:
        """Tell a message that was just said, and what the bot then did in the review channel."""
        review = self._community.review
        before = {card: card.text for card in review.messages}
        self._tell("person", _spoken(message))
        await self._community.idle()
        changed = [card for card in review.messages if card.text != before.get(card)]
        for card in changed:
            news = "That card changes" if card in before else f"A card in #{review.name}"
            self._tell("note", f"{news}: {card.embeds[0]['title']}.")
        if not changed:
            score = f" Score: {await self._score(message.content)}." if message.content else ""
            self._tell("note", f"No card.{score}")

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


def _spoken(message: Message) -> str:
    speaker, channel = message.author.name, message.channel
    if message.reply_to:
        speaker += f", to {message.reply_to.author.name}"
    if channel is not channel.server.channels[0]:
        speaker += f", in #{channel.name}"
    files = [f"[{upload.filename}]" for upload in message.uploads]
    return " ".join([f"{speaker}:", *lines_of(message), *files])


def lines_of(message: Message) -> list[str]:
    """A message without its markdown, and then its buttons."""
    parts = [message.content, *(part for embed in message.embeds for part in _parts(embed))]
    plain = [_plain(line, message.channel.server) for part in parts for line in part.splitlines()]
    return list(filter(None, [*plain, " ".join(f"[{label}]" for label in message.controls)]))


def _parts(embed: Json) -> Iterator[str]:
    """With each field on one line."""
    fields = "\n".join(f"{field['name']}: {field['value']}" for field in embed.get("fields", ()))
    body = f"{embed.get('description', '')}\n{fields}"
    return embed_lines(embed | {"description": body, "fields": ()})


def _when(moment: int) -> str:
    days = int(time.time() - moment) // DAY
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
