"""Events that arrive while the cog is being reloaded, held for the one that follows it.

This lives outside the extension, whose modules and listeners a reload throws away.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Protocol

# After this long the cog was unloaded for good.
PATIENCE_SECONDS = 30

Handler = Callable[..., Coroutine[Any, Any, None]]


class Host(Protocol):
    def add_listener(self, func: Handler, /, name: str) -> None: ...
    def remove_listener(self, func: Handler, /, name: str) -> None: ...


class Handover:
    def __init__(self, host: Host, events: Iterable[str]) -> None:
        self._host = host
        self._held: list[tuple[str, tuple[Any, ...]]] = []
        self._heirs: dict[str, Handler] = {}
        self._listeners = {event: self._listener(event) for event in events}
        for event, listener in self._listeners.items():
            host.add_listener(listener, event)
        self._timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._end)
        if earlier := _running.get(host):  # a load failed in between
            self._held = earlier._held
            earlier._end()
        _running[host] = self

    @staticmethod
    async def take_over(host: Host, handlers: Iterable[tuple[str, Handler]]) -> None:
        """Replay what was held. The handlers must not suspend, or events would come between."""
        if handover := _running.get(host):
            handover._end()
            handover._heirs = dict(handlers)
            for event, arguments in handover._held:
                await handover._heirs[event](*arguments)

    def _listener(self, event: str) -> Handler:
        async def hold(*arguments: Any) -> None:
            if heir := self._heirs.get(event):  # it was dispatched just before the takeover
                await heir(*arguments)
            else:
                self._held.append((event, arguments))

        return hold

    def _end(self) -> None:
        self._timer.cancel()
        del _running[self._host]
        for event, listener in self._listeners.items():
            self._host.remove_listener(listener, event)


_running: dict[Host, Handover] = {}
