"""`/bayeliff-admin demo`: the bot shows its working to an audience, and learns from its votes."""

from bayeliff.cog.demonstration.command import demo
from bayeliff.cog.demonstration.show import Shows, Vote

__all__ = ["Shows", "Vote", "demo"]
