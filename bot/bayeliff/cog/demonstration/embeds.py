"""What the audience reads: the welcome, each message's working, and the summary."""

import math
from datetime import datetime

import discord

from bayeliff.charts import Chart, Series
from bayeliff.cog import display
from bayeliff.model import Classifier, Result
from bayeliff.teaching.demonstration import Demonstration, Exhibit
from bayeliff.teaching.masking import repeatable

MOST_WORDS = 10
LOG_ODDS_A_SQUARE = 0.5
MOST_SQUARES = 8
ABUSIVE, FINE = "\N{LARGE RED SQUARE}", "\N{LARGE GREEN SQUARE}"

Lessons = list[tuple[str, float]]


def welcome(demonstration: Demonstration, ends: datetime) -> discord.Embed:
    votes = (
        "The majority teaches a throwaway model: invent an insult and see me learn it."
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


def working(demonstration: Demonstration, exhibit: Exhibit) -> discord.Embed:
    result = demonstration.score(exhibit)
    abusive, fine = demonstration.tally(exhibit)
    score = display.percent(result.probability)
    shown = change(exhibit.first, result) if demonstration.learns and abusive + fine else score
    total = f"`{result.log_odds:+z.1f}` **in all**, which as a probability is **{score}**"
    rows = [_row(*push) for push in _pushes(demonstration.starter, exhibit.text, result)]
    embed = discord.Embed(
        title=f"{'Looks abusive' if result.flagged else 'Looks fine'}: {shown}",
        description="\n".join([*rows, total]),
        colour=discord.Colour.red() if result.flagged else discord.Colour.green(),
    )
    notes = [f"Votes: {abusive} abusive, {fine} fine." if abusive + fine else "Do you agree?"]
    if len(result.evidence) < len(result.key.split()):
        notes.append("A message is scored by its worst passage.")
    if exhibit.skipped:
        notes.append(f"It is busy, so I am sampling: I skipped {exhibit.skipped:,} before this.")
    return embed.set_footer(text=" ".join(notes))


def change(before: Result, after: Result) -> str:
    return f" {display.ARROW} ".join(display.percent(side.probability) for side in (before, after))


def _pushes(starter: Classifier, text: str, result: Result) -> Lessons:
    """The prior, the strongest words in the order written, and the rest as one row."""
    strongest = sorted(result.evidence, key=lambda item: -abs(item.weight))
    pushes = [("*prior*", result.prior)]
    shown = sorted(strongest[:MOST_WORDS], key=lambda item: item.start)
    words = repeatable(starter, (item.word for item in shown), text)
    for word, item in zip(words, shown, strict=True):
        pushes.append((display.literal(word, display.LONGEST_WORD), item.weight))
    if rest := strongest[MOST_WORDS:]:
        pushes.append((f"*{display.plural(len(rest), 'other word')}*", sum(e.weight for e in rest)))
    return pushes


def _row(name: str, push: float) -> str:
    squares = min(math.ceil(round(abs(push), 1) / LOG_ODDS_A_SQUARE), MOST_SQUARES)
    return f"`{push:+z.1f}` {(ABUSIVE if push > 0 else FINE) * squares} {name}"


def summary(demonstration: Demonstration, lessons: Lessons) -> discord.Embed:
    embed = discord.Embed(
        title="The demonstration is over",
        description=(
            f"You sent {display.plural(demonstration.heard, 'message')}, "
            f"I answered {len(demonstration.exhibits):,}, "
            f"and you cast {display.plural(demonstration.vote_count, 'vote')}. "
            + ("Here is what they taught." if lessons else "No word's weight moved.")
        ),
        colour=discord.Colour.gold(),
    )
    for abusive in (True, False):
        if words := [lesson for lesson in lessons if (lesson[1] > 0) == abusive]:
            embed.add_field(
                name=f"More {display.verdict(abusive)}", value=display.weighed(words, "\n")
            )
    return embed.set_footer(text="The model and the votes are now forgotten.")


def chart(lessons: Lessons) -> Chart:
    # Numbered, because two masked words may look alike.
    names: list[float | str] = [
        f"{place}. {word[: display.LONGEST_WORD]}" for place, (word, _) in enumerate(lessons, 1)
    ]
    bars = Series("Shift", names, [shift for _, shift in lessons], "bars")
    return Chart("What the audience taught", [bars], y_label="Push toward abusive (log-odds)")
