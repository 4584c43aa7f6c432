"""The judge that `check`, `scan` and `evaluate` use: the starter's, or a server's."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from bayeliff.cli.options import Place
from bayeliff.cli.output import note
from bayeliff.model import Classifier
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules

if TYPE_CHECKING:
    from bayeliff.state.app import App
    from bayeliff.state.server import Server

Judging = Callable[[str], Judgement]


def load_judge(place: Place) -> Judging:
    if place.server is None:
        if place.db:
            note("Without --server, the starter model is used and --db is not read.")
        starter = Classifier.starter()
        return partial(Judge(starter).judge, threshold=starter.threshold)
    from bayeliff.cli.database import with_server

    return with_server(place, _server_judge)


async def _server_judge(app: "App", server: "Server") -> Judging:
    return partial(Rules.of(server.settings).judge, await app.judge(server))


def summary(judgement: Judgement) -> dict[str, object]:
    return {
        "probability": judgement.probability,
        "flagged": judgement.flagged,
        "reason": judgement.reason,
    }
