"""Keeping why a text was flagged: the words that drove the score, and whether they were quoted."""

import json
import re
from collections.abc import Sequence

from bayeliff.model import Evidence, Result
from bayeliff.scanning.judge import SUSPECT_SCORE, Judgement
from bayeliff.scanning.rules import watched_probability
from bayeliff.store.cases import Case, Trait

MOST_DRIVERS = 5
# A word that pushed less than this share of the strongest push did not drive the score.
DRIVER_SHARE = 0.25

# Discord's own quotations: the rest of a message, or one line.
_QUOTATION = re.compile(r"^ *>>> (?s:.*)|^ *> .*", re.MULTILINE)


def with_evidence(case: Case, judgement: Judgement) -> Case:
    result = judgement.result
    drivers = _phrases(judgement) if judgement.phrase else _drivers(result)
    quoted = is_quoted(case.text, drivers if judgement.reason == "model" else ())
    return case._replace(
        key=judgement.key,
        score=watched_probability(judgement),
        kind=_kind(judgement),
        language=result.language,
        reason=judgement.reason if judgement.flagged else "model",
        drivers=json.dumps(drivers),
        traits=case.traits
        | (Trait.QUOTED if quoted else 0)
        | (Trait.DISTRESS if result.distress else 0),
    )


def _kind(judgement: Judgement) -> str | None:
    # Servers list words such as "suicide" to hear of distress, not to accuse.
    listed_only = judgement.phrase and not judgement.result.flagged
    return "distress" if listed_only and judgement.result.distress else judgement.named_kind


def _drivers(result: Result) -> list[Evidence]:
    if result.probability < SUSPECT_SCORE:
        return []
    pushes = [item for item in result.evidence if item.weight > 0][:MOST_DRIVERS]
    return [item for item in pushes if item.weight >= DRIVER_SHARE * pushes[0].weight]


def _phrases(judgement: Judgement) -> list[Evidence]:
    """Where the always-flag phrases stand, however they are spelt there. They weigh nothing."""
    marks: list[Evidence] = []
    for match in judgement.matches:
        if match.flag and (not marks or match.start >= marks[-1].end):
            marks.append(Evidence(match.phrase.text, match.start, match.end, 0.0))
    return marks[:MOST_DRIVERS]


def drivers_of(case: Case) -> list[Evidence]:
    return [Evidence(*item) for item in json.loads(case.drivers)]


def is_quoted(text: str, drivers: Sequence[Evidence]) -> bool:
    """Whether a driving word lies in a quotation. With none given, any quotation counts."""
    return any(
        not drivers or any(quote.start() <= word.start < quote.end() for word in drivers)
        for quote in _QUOTATION.finditer(text)
    )
