"""A reader turns one source's files, and its language, into examples."""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name

from bayeliff.errors import BayeliffError
from scripts.starter.sources.examples import Example
from scripts.starter.sources.readers.formats import Files

Reader = Callable[[Files, str], Iterable[Example]]


def reader_named(name: str) -> Reader:
    """The function that the manifest calls MODULE.FUNCTION."""
    try:
        reader: Reader = resolve_name(f"{__name__}.{name}")
    except (AttributeError, ValueError) as error:
        raise BayeliffError(f"There is no reader named {name}.") from error
    return reader
