"""Caches that fill themselves, under one bound."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")

MAX_CACHED_LENGTH = 40


class Budget:
    """Bounds many caches as one, by emptying them all when it is spent."""

    def __init__(self, entries: int) -> None:
        self.entries = self.left = entries
        self.caches: WeakValueDictionary[int, Cache[Any, Any]] = WeakValueDictionary()

    def widen(self, entries: int) -> None:
        self.left += entries - self.entries
        self.entries = entries

    def empty(self) -> None:
        self.left = self.entries
        spent, self.caches = self.caches, WeakValueDictionary()
        for reference in spent.valuerefs():
            (reference() or {}).clear()


STARTER_BUDGET = Budget(80_000)
LAYER_BUDGET = Budget(40_000)  # of all servers together
SPELLING_BUDGET = Budget(60_000)  # for keys and counts; only an import fills it


class Cache(dict[_Key, _Value]):
    """A hit runs no Python. Long strings are not kept."""

    __slots__ = ("__weakref__", "_budget", "_compute", "_listed_in")

    def __init__(self, compute: Callable[[_Key], _Value], budget: Budget) -> None:
        self._compute, self._budget = compute, budget
        self._listed_in: object = None

    def __missing__(self, key: _Key) -> _Value:
        return self.keep(key, self._compute(key))

    def keep(self, key: _Key, value: _Value) -> _Value:
        budget = self._budget
        if not isinstance(key, str) or len(key) <= MAX_CACHED_LENGTH:
            budget.left -= 1
            if budget.left < 0:
                budget.empty()
            # Not "if it is empty": another thread may have refilled it since it was cleared.
            if self._listed_in is not (caches := budget.caches):
                self._listed_in, caches[id(self)] = caches, self
            self[key] = value
        return value
