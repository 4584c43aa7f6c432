"""A live demonstration: answering at a steady pace, taking votes, and what the audience reads."""

import asyncio
import io
import logging
import math
from datetime import timedelta
from typing import Any

import discord

from bayeliff import charts
from bayeliff.charts import Move, Moves
from bayeliff.cog import display
from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier, Result
from bayeliff.model.bayes import THRESHOLD
from bayeliff.model.result import HARMS
from bayeliff.scanning.post import Post
from bayeliff.teaching.demonstration import Demonstration, Sample, Summary, as_text, masked_words
from bayeliff.text.shapes import shapes

log = logging.getLogger(__name__)

# After each answer and edit: under Discord's five in five seconds, and slow enough to read.
PAUSE_SECONDS = 1.5
SUMMARY_ROWS = 5
CHART = "taught.png"

MOST_WORDS = 10
LOG_ODDS_A_SQUARE = 0.5
MOST_SQUARES = 8
LONGEST_LABEL = 28
ABUSIVE, FINE = "\N{LARGE RED SQUARE}", "\N{LARGE GREEN SQUARE}"


def vote_button(message_id: int, *, abusive: bool) -> discord.ui.Button[Any]:
    verdict = display.verdict(abusive)
    style = discord.ButtonStyle.danger if abusive else discord.ButtonStyle.success
    custom_id = f"bayeliff:vote:{message_id}:{verdict}"
    return discord.ui.Button(label=verdict.title(), style=style, custom_id=custom_id)


class LiveDemo:
    def __init__(self, channel: discord.TextChannel, demonstration: Demonstration) -> None:
        self.channel = channel
        self.demonstration = demonstration
        self.timer: asyncio.Task[None] | None = None
        self._outdated: dict[Sample, int] = {}  # With the id of its answer.
        self._poster: asyncio.Task[None] | None = None

    def receive(self, post: Post) -> None:
        if self.demonstration.classifier.normalised(post.text):  # It has words.
            self.demonstration.receive(post.id, post.text)
            self._start_posting()

    def revise(self, sample: Sample, answer_id: int) -> None:
        """However many vote meanwhile, the answer is edited once, in its turn."""
        self._outdated[sample] = answer_id
        self._start_posting()

    def stop(self) -> None:
        self.demonstration.waiting.clear()  # A vote still under way will start the posting again.
        for pending in (self.timer, self._poster):
            if pending and pending is not asyncio.current_task():
                pending.cancel()

    async def post_summary(self) -> None:
        summary = await self.demonstration.summary(SUMMARY_ROWS)
        embed, files = _closing(self.demonstration, summary), []
        taught = self.demonstration.learns and summary.texts
        if taught and self.channel.permissions_for(self.channel.guild.me).attach_files:
            picture = await charts.render(*_panels(summary))
            files.append(discord.File(io.BytesIO(picture), CHART))
            embed.set_image(url=f"attachment://{CHART}")
        await self.channel.send(embed=embed, files=files, allowed_mentions=display.NO_PINGS)

    def _start_posting(self) -> None:
        if self._poster is None or self._poster.done():
            self._poster = asyncio.create_task(self._keep_posting())

    async def _keep_posting(self) -> None:
        while self.demonstration.waiting or self._outdated:
            try:
                await self._post_next()
            except (discord.HTTPException, OSError) as error:
                log.warning("A demonstration could not answer: %s", error)
            await asyncio.sleep(PAUSE_SECONDS)

    async def _post_next(self) -> None:
        if self.demonstration.waiting:
            await self._answer(self.demonstration.next_sample())
        if sample := next(iter(self._outdated), None):
            answer = self.channel.get_partial_message(self._outdated.pop(sample))
            embed = _working(self.demonstration, sample)
            await answer.edit(embed=embed, allowed_mentions=display.NO_PINGS)

    async def _answer(self, sample: Sample) -> None:
        view = discord.ui.View(timeout=None)
        for abusive in (True, False):
            view.add_item(vote_button(sample.message_id, abusive=abusive))
        view.stop()  # so that discord.py does not keep it: clicks are matched by their id
        asked = self.channel.get_partial_message(sample.message_id)
        await self.channel.send(
            embed=_working(self.demonstration, sample),
            view=view,
            reference=asked.to_reference(fail_if_not_exists=False),
            nonce=f"demo{sample.message_id}",
            allowed_mentions=display.NO_PINGS,
        )


class LiveDemos:
    """The demonstrations running in this process: at most one a server."""

    def __init__(self) -> None:
        self.by_channel: dict[int, LiveDemo] = {}

    def in_server(self, guild_id: int) -> LiveDemo | None:
        return next((s for s in self.by_channel.values() if s.channel.guild.id == guild_id), None)

    async def start(self, live: LiveDemo, minutes: int) -> None:
        if self.in_server(live.channel.guild.id):
            raise BayeliffError("A demonstration is already running in this server.")
        self.by_channel[live.channel.id] = live
        live.timer = asyncio.create_task(self._end_after(live, minutes))
        welcome = _welcome(live.demonstration, minutes)
        try:
            await live.channel.send(embed=welcome, allowed_mentions=display.NO_PINGS)
        except discord.HTTPException as error:
            self.by_channel.pop(live.channel.id, live).stop()
            raise BayeliffError(f"I could not post in {live.channel.mention}.") from error

    async def end(self, live: LiveDemo) -> None:
        if self.by_channel.get(live.channel.id) is not live:
            return
        self.by_channel.pop(live.channel.id).stop()
        try:
            await live.post_summary()
        except (discord.HTTPException, OSError, BayeliffError) as error:
            log.warning("A demonstration ended without its summary: %s", error)

    def close(self) -> None:
        while self.by_channel:
            self.by_channel.popitem()[1].stop()

    async def _end_after(self, live: LiveDemo, minutes: int) -> None:
        await asyncio.sleep(minutes * 60)
        await self.end(live)


def _welcome(demonstration: Demonstration, minutes: int) -> discord.Embed:
    ends = discord.utils.utcnow() + timedelta(minutes=minutes)
    votes = (
        "The majority teaches a throwaway model: invent an insult, vote on three uses of it, "
        "and see me learn it."
        if demonstration.learns
        else "Learning is off, so votes are only counted."
    )
    description = (
        "Say anything here, and I will show how **naive Bayes** scores it. "
        "I start from the *prior*: most messages are fine. "
        f"Each word then pushes toward abusive {ABUSIVE} or fine {FINE}, "
        "by how often I have counted it in each kind. The pushes add up to the score.\n\n"
        f"Vote on any answer, once each. {votes}\n\n"
        f"I store nothing and punish nobody. This ends {discord.utils.format_dt(ends, 'R')}."
    )
    return discord.Embed(
        title="A live demonstration", description=description, colour=discord.Colour.gold()
    )


def _working(demonstration: Demonstration, sample: Sample) -> discord.Embed:
    result = demonstration.score(sample)
    abusive, fine = demonstration.tally(sample.first.normalised)
    score = display.percent(result.probability)
    moved = change(sample.first.probability, result.probability)
    shown = moved if demonstration.learns and abusive + fine else score
    total = f"`{result.log_odds:+z.1f}` **in all**, which as a probability is **{score}**"
    rows = [_row(*push) for push in _pushes(demonstration.starter, sample.text, result)]
    embed = discord.Embed(
        title=f"{_finding(result)}: {shown}",
        description="\n".join([*rows, total]),
        colour=discord.Colour.red() if result.flagged else discord.Colour.green(),
    )
    notes = [f"Votes: {abusive} abusive, {fine} fine." if abusive + fine else "Do you agree?"]
    if len(result.evidence) < len(result.normalised.split()):
        notes.append("A message is scored by its worst run of words.")
    if result.distress:
        notes.append("Distress has a sum of its own, and is never punished.")
    if sample.skipped:
        notes.append(f"It is busy, so I am sampling: I skipped {sample.skipped:,} before this.")
    return embed.set_footer(text=" ".join(notes))


def _finding(result: Result) -> str:
    if result.flagged:
        return f"Looks abusive ({display.kind(result.harm_among(HARMS))})"
    return "May be in distress, but not abusive" if result.distress else "Looks fine"


def change(before: float, after: float) -> str:
    first, last = display.percent(before), display.percent(after)
    return f"still {last}" if first == last else f"{first} {display.ARROW} {last}"


def _pushes(starter: Classifier, text: str, result: Result) -> list[tuple[str, float]]:
    """The prior, the strongest words in the order written, and the rest as one row."""
    strongest = sorted(result.evidence, key=lambda item: -abs(item.weight))
    pushes = [("*prior*", result.prior)]
    safe, shaped = masked_words(starter, text), set(shapes(text))
    for item in sorted(strongest[:MOST_WORDS], key=lambda item: item.start):
        said = as_text([word for word in safe if item.start <= word.start and word.end <= item.end])
        is_shape = item[:3] in shaped  # then it has the model's own name
        name = f"*{item.word}*" if is_shape else display.literal(said, display.LONGEST_WORD)
        pushes.append((name, item.weight))
    if rest := strongest[MOST_WORDS:]:
        pushes.append((f"*{display.plural(len(rest), 'other word')}*", sum(e.weight for e in rest)))
    return pushes


def _row(name: str, push: float) -> str:
    squares = min(math.ceil(round(abs(push), 1) / LOG_ODDS_A_SQUARE), MOST_SQUARES)
    return f"`{push:+z.1f}` {(ABUSIVE if push > 0 else FINE) * squares} {name}"


def _closing(demonstration: Demonstration, summary: Summary) -> discord.Embed:
    outcome = "Here is what they taught." if summary.words else "No word's score moved."
    embed = discord.Embed(
        title="The demonstration is over",
        description=(
            f"You sent {display.plural(demonstration.received, 'message')}, "
            f"I answered {len(demonstration.samples):,}, "
            f"and you cast {display.plural(demonstration.vote_count, 'vote')}. {outcome}"
        ),
        colour=discord.Colour.gold(),
    )
    for abusive in (True, False):
        if words := [word for word in summary.words if (word.after > word.before) == abusive]:
            lines = (
                f"{display.literal(word.name, display.LONGEST_WORD)}: "
                + change(word.before, word.after)
                for word in words
            )
            embed.add_field(name=f"More {display.verdict(abusive)}", value="\n".join(lines))
    return embed.set_footer(text="The model and the votes are now forgotten.")


def _panels(summary: Summary) -> list[Moves]:
    words = [_labelled(word) for word in summary.words]
    texts = [_labelled(text, f"\nvotes: {a} abusive, {f} fine") for text, (a, f) in summary.texts]
    panels = {"Words that you taught, each by itself": words, "What your votes did": texts}
    return [Moves(title, rows, THRESHOLD) for title, rows in panels.items() if rows]


def _labelled(move: Move, note: str = "") -> Move:
    cut = display.ELLIPSIS if len(move.name) > LONGEST_LABEL else ""
    return Move(move.name[:LONGEST_LABEL] + cut + note, move.before, move.after)
