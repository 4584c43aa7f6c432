"""The `bayeliff` command. Each module adds one command and imports its heavy parts on use."""

from bayeliff.cli.entry import main

__all__ = ["main"]
