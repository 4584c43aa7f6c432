"""Runs the command line in this process."""

import contextlib
import io
import json
from typing import NamedTuple

from bayeliff.cli import main

INSULT = "you are a worthless idiot"
LESSONS = [
    ("you absolute glorpwaffle", True),
    ("what a glorpwaffle you are", True),
    ("get lost, glorpwaffle", True),
    ("=thanks for the help, 朋友", False),
]


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def bayeliff(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as refusal:
            code = refusal.code
    return Ran(code, out.getvalue(), err.getvalue())


def labels_file(path, labels=LESSONS):
    path.write_text("".join(json.dumps({"text": t, "label": v}) + "\n" for t, v in labels))
    return path
