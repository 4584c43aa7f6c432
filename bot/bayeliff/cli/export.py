"""`bayeliff export`: a server's labels as a file."""

from argparse import Namespace
from pathlib import Path

from bayeliff.cli import options
from bayeliff.cli.output import print_json, printable
from bayeliff.files import STANDARD_STREAM, write_labels


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "export", "write a server's labels to a file")
    parser.add_argument(
        "file", type=Path, metavar="FILE", help=".jsonl or .csv, perhaps .gz; - is standard output"
    )
    options.add_server(parser, required=True)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    from bayeliff.cli.database import with_server
    from bayeliff.store.labels import standing_texts

    rows = with_server(args, lambda app, server: standing_texts(app.db.reader, server.id))
    count = write_labels(args.file, ((text, abusive) for text, abusive, _ in rows))
    if args.file == STANDARD_STREAM:
        return 0
    if args.json:
        print_json({"file": str(args.file), "labels": count})
    else:
        print(f"Labels written to {printable(str(args.file))}: {count:,}")
    return 0
