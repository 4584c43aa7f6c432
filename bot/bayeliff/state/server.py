"""What a process keeps in memory for one server."""

import asyncio
from dataclasses import dataclass, field

from bayeliff.scanning.judge import Judge
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import Settings


@dataclass(slots=True, eq=False)
class Server:
    id: int
    settings: Settings
    judge: Judge | None = None  # loaded on first use: `server.judge or await app.judge(server)`
    rebuilding: asyncio.Lock = field(default_factory=asyncio.Lock)
    acting: asyncio.Lock = field(default_factory=asyncio.Lock)  # held for one batch of actions
    next_retry: asyncio.TimerHandle | None = None  # for the actions that Discord did not answer
    scanner: Scanner = field(default_factory=Scanner)
