"""Files of messages, labels and phrases: every interface uses this reader and this writer."""

from bayeliff.files.reader import read_rows
from bayeliff.files.rows import FileError, ReadOptions, Row, Upload

__all__ = ["FileError", "ReadOptions", "Row", "Upload", "read_rows"]
