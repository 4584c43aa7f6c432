"""What a process keeps in memory for one server."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from bayeliff.scanning.judge import Judge
from bayeliff.settings import Settings

SCORE_BANDS = 20


@dataclass(slots=True, eq=False)
class Server:
    id: int
    settings: Settings
    judge: Judge | None = None  # loaded on first use: `server.judge or await app.judge(server)`
    rebuilding: asyncio.Lock = field(default_factory=asyncio.Lock)
    tally: defaultdict[tuple[int, int], int] = field(default_factory=lambda: defaultdict(int))

    def count(self, channel_id: int, probability: float) -> None:
        """Add a scanned message to the histogram. A thread counts under its parent."""
        self.tally[channel_id, int(probability * SCORE_BANDS)] += 1
