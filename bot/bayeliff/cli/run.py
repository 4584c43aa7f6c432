"""`bayeliff run`: the stand-alone bot."""

from argparse import ArgumentTypeError, Namespace

from bayeliff.cli import options
from bayeliff.errors import BayeliffError

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
MAX_SHARDS = 2**16


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "run", "run the bot, with the token in DISCORD_TOKEN")
    options.add_config(parser)
    parser.add_argument(
        "--shard-ids", type=_shards, nargs="+", metavar="IDS", help="this process's: 0,1 or 0-3"
    )
    parser.add_argument(
        "--shard-count", type=int, metavar="N", help="of all processes; default: Discord's advice"
    )
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    import asyncio

    from bayeliff.cli.database import read_config
    from bayeliff.cog.standalone.bot import StandAloneBot
    from bayeliff.cog.standalone.running import read_token, serve

    config, shard_ids, token = read_config(args), _shard_ids(args), read_token()
    _start_logging(config.log_level)
    bot = StandAloneBot(config, shard_ids=shard_ids, shard_count=args.shard_count)
    asyncio.run(serve(bot, token))
    return 0


def _start_logging(level: str) -> None:
    import logging

    # Libraries stay at warnings: their debug lines would hold members' messages.
    logging.basicConfig(level=logging.WARNING, format=LOG_FORMAT)
    logging.getLogger("bayeliff").setLevel(level.upper())


def _shards(text: str) -> list[int]:
    ranges = [part.split("-", 1) for part in text.split(",") if part]
    ends = [end for part in ranges for end in part]
    if all(end.isdecimal() and int(end) < MAX_SHARDS for end in ends):
        spans = [range(int(part[0]), int(part[-1]) + 1) for part in ranges]
        if spans and all(spans):
            return [shard for span in spans for shard in span]
    raise ArgumentTypeError("give numbers or ranges, such as 0,1 or 0-3")


def _shard_ids(args: Namespace) -> list[int] | None:
    if args.shard_count is not None and not 1 <= args.shard_count <= MAX_SHARDS:
        raise BayeliffError(f"--shard-count must be from 1 to {MAX_SHARDS:,}.")
    if args.shard_ids is None:
        return None
    shard_ids = sorted({shard for given in args.shard_ids for shard in given})
    if shard_ids[-1] >= (args.shard_count or 0):
        raise BayeliffError(f"--shard-ids needs a --shard-count above {shard_ids[-1]}.")
    return shard_ids
