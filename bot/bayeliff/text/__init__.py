"""Raw message -> normalised words. docs/reading.md lists the disguises that are undone."""

from bayeliff.text.lexicon import Lexicon
from bayeliff.text.markup import MAX_LENGTH, TextTooLongError, split_chunks
from bayeliff.text.reading import VERSION, Word, read_chunk, read_words

__all__ = [
    "MAX_LENGTH",
    "VERSION",
    "Lexicon",
    "TextTooLongError",
    "Word",
    "read_chunk",
    "read_words",
    "split_chunks",
]
