"""What the audience reads: the welcome, each message's working, and the summary."""

import math
from datetime import timedelta

import discord

from bayeliff.charts import Move, Moves
from bayeliff.cog import display
from bayeliff.model import Classifier, Result
from bayeliff.model.bayes import THRESHOLD
from bayeliff.model.result import HARMS
from bayeliff.teaching.demonstration import Demonstration, Sample, Summary, as_text, masked_words
from bayeliff.text.shapes import shapes

MOST_WORDS = 10
LOG_ODDS_A_SQUARE = 0.5
MOST_SQUARES = 8
LONGEST_LABEL = 28
ABUSIVE, FINE = "\N{LARGE RED SQUARE}", "\N{LARGE GREEN SQUARE}"


def welcome(demonstration: Demonstration, minutes: int) -> discord.Embed:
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


def working(demonstration: Demonstration, sample: Sample) -> discord.Embed:
    result = demonstration.score(sample)
    abusive, fine = demonstration.tally(sample.first.key)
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
    if len(result.evidence) < len(result.key.split()):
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


def closing(demonstration: Demonstration, summary: Summary) -> discord.Embed:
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


def charts(summary: Summary) -> list[Moves]:
    words = [_labelled(word) for word in summary.words]
    texts = [_labelled(text, f"\nvotes: {a} abusive, {f} fine") for text, (a, f) in summary.texts]
    panels = {"Words that you taught, each by itself": words, "What your votes did": texts}
    return [Moves(title, rows, THRESHOLD) for title, rows in panels.items() if rows]


def _labelled(move: Move, note: str = "") -> Move:
    cut = display.ELLIPSIS if len(move.name) > LONGEST_LABEL else ""
    return Move(move.name[:LONGEST_LABEL] + cut + note, move.before, move.after)
