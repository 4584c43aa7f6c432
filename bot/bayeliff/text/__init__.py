"""Raw message -> normalised words. docs/reading.md lists the disguises that are undone."""

from bayeliff.text.lexicon import Lexicon
from bayeliff.text.markup import TextTooLongError, split_chunks
from bayeliff.text.reading import Word, read_chunk, read_words

__all__ = ["Lexicon", "TextTooLongError", "Word", "read_chunk", "read_words", "split_chunks"]
