"""`bayeliff retrain`: rebuild a server's counts from its labels."""

from argparse import Namespace

from bayeliff.cli import options
from bayeliff.cli.output import print_json


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "retrain", "rebuild a server's model and measure it")
    options.add_server(parser, required=True)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    from bayeliff.cli.database import with_server
    from bayeliff.teaching.retraining import retrain

    report = with_server(args, retrain)
    if not args.json:
        print(*report.lines(), sep="\n")
        return 0
    measured = report.validation and {
        name: {"precision": side.precision, "recall": side.recall}
        for name, side in [
            ("taught", report.validation.taught),
            ("starter", report.validation.starter),
        ]
    }
    print_json(report._asdict() | {"validation": measured})
    return 0
