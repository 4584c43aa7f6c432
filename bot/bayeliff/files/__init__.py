"""Files of messages and labels: one streaming reader and one writer for every interface."""

from bayeliff.files.reader import read_classes, read_rows
from bayeliff.files.rows import FORMATS, STANDARD_STREAM, FileError, ReadOptions, Row
from bayeliff.files.writer import write_labels

__all__ = [
    "FORMATS",
    "STANDARD_STREAM",
    "FileError",
    "ReadOptions",
    "Row",
    "read_classes",
    "read_rows",
    "write_labels",
]
