"""`bayeliff check`: one text's score, word by word."""

from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import excerpt, percent, print_json, printable

if TYPE_CHECKING:
    from bayeliff.scanning.judge import Judgement

MAX_WORDS_SHOWN = 10


@click.command(cls=options.TextCommand)
@options.text
@options.server(required=False)
@options.as_json
def check(text: str, target: Target, as_json: bool) -> None:
    """Score one text and show the words' weights.

    Put -- before a text that looks like an option.
    """
    from bayeliff.cli.judging import load_judge, summary

    judge, rules = load_judge(target)
    judgement = rules.judge(judge, text)
    if as_json:
        evidence = [word._asdict() for word in judgement.result.evidence]
        print_json(summary(judgement) | {"prior": judgement.result.prior, "evidence": evidence})
    else:
        working = [*_left_out(judgement), *_passage(judgement, text), *_weights(judgement, text)]
        print(_verdict(judgement), *working, sep="\n")


def _verdict(judgement: "Judgement") -> str:
    because = {
        "model": "",
        "label": " by a moderator's label on this text",
        "phrase": f' by the phrase "{printable(judgement.phrase)}"',
    }
    verdict = "Flagged" if judgement.flagged else "Passed"
    line = f"{verdict}{because[judgement.reason]}. Score: {percent(judgement.probability)}"
    if judgement.kind == "distress":
        signs = ", ".join(excerpt(word.word) for word in judgement.result.distress_evidence[:3])
        advice = "It is not flagged, but its writer may need help."
        return f"{line}\nKind: distress. {advice}\nSigns of it: {signs}"
    return f"{line}\nKind: {judgement.named_kind}" if judgement.named_kind else line


def _left_out(judgement: "Judgement") -> list[str]:
    phrases = dict.fromkeys(match.phrase.text for match in judgement.matches if not match.flag)
    return [f'Left out of the score: the never-flag phrase "{printable(p)}"' for p in phrases]


def _passage(judgement: "Judgement", text: str) -> list[str]:
    """Why some of the text's words have no weight below."""
    result = judgement.result
    if not result.evidence or len(result.evidence) >= len(result.key.split()):
        return []
    return [f"Scored by its worst passage: {excerpt(text[slice(*result.span)])}"]


def _weights(judgement: "Judgement", text: str) -> list[str]:
    evidence = judgement.result.evidence
    strongest = sorted(evidence, key=lambda word: -abs(word.weight))
    rows = [
        (weight, _spelling(word, text[start:end]))
        for word, start, end, weight in strongest[:MAX_WORDS_SHOWN]
    ]
    if others := strongest[MAX_WORDS_SHOWN:]:
        rows.append((sum(word.weight for word in others), f"({len(others)} more)"))
    rows.append((judgement.result.prior, "(prior; log-odds, + is abusive)"))
    return [f"{weight:+7.2f}  {name}" for weight, name in rows]


def _spelling(word: str, typed: str) -> str:
    return excerpt(typed) if typed.lower() == word else f"{excerpt(typed)} -> {excerpt(word)}"
