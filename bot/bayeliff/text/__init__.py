"""Raw message -> normalised words, with spans into the raw text.

`split_chunks` cuts a message into chunks and `read_chunk` reads each without its neighbours, so a
scorer can cache by chunk. `read_sentences` and `read_words` give the same words with their spans.
"""

from bayeliff.text.lexicon import Lexicon
from bayeliff.text.message import MAX_LENGTH, TextTooLongError, split_chunks
from bayeliff.text.reading import VERSION, Word, read_chunk, read_sentences, read_words
from bayeliff.text.unicode_data import preload

__all__ = [
    "MAX_LENGTH",
    "VERSION",
    "Lexicon",
    "TextTooLongError",
    "Word",
    "preload",
    "read_chunk",
    "read_sentences",
    "read_words",
    "split_chunks",
]
