"""The judge that `check`, `scan` and `evaluate` use: the starter's, or a server's."""

from typing import TYPE_CHECKING

from bayeliff.cli.options import Target
from bayeliff.cli.output import note
from bayeliff.model import Classifier
from bayeliff.model.caches import STARTER_BUDGET
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings

if TYPE_CHECKING:
    from bayeliff.state.app import App
    from bayeliff.state.server import Server

# A long file has more words than the bot keeps in memory.
FILE_CACHE_ENTRIES = 400_000


def load_judge(target: Target) -> tuple[Judge, Rules]:
    """With the rules of the server as a whole, since a file names no channel."""
    STARTER_BUDGET.widen(FILE_CACHE_ENTRIES)
    if target.server is None:
        if target.db:
            note("Without --server, the starter model is used and --db is not read.")
        return Judge(Classifier.starter()), Rules.of(Settings())
    from bayeliff.cli.database import with_server

    return with_server(target, _of_server)


async def _of_server(app: "App", server: "Server") -> tuple[Judge, Rules]:
    return await app.judge(server), Rules.of(server.settings)


def summary(judgement: Judgement) -> dict[str, object]:
    return {
        "probability": judgement.probability,
        "flagged": judgement.flagged,
        "kind": judgement.named_kind,
        "reason": judgement.reason,
    }
