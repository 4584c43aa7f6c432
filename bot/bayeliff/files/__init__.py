"""Files of messages, labels and phrases: one streaming reader and writer for every interface."""

from bayeliff.files.reader import read_rows
from bayeliff.files.rows import FileError, ReadOptions, Row, Upload
from bayeliff.files.writer import write_labels

__all__ = ["FileError", "ReadOptions", "Row", "Upload", "read_rows", "write_labels"]
