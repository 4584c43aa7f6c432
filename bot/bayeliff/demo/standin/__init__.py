"""A stand-in for Discord on the loopback interface, to which unmodified discord.py connects."""

from bayeliff.demo.standin.driver import LOOPBACK, StandIn, pointed_at
from bayeliff.demo.standin.interactions import Reply, Value
from bayeliff.demo.standin.world import (
    MAX_MESSAGE,
    Attachment,
    Channel,
    Guild,
    Json,
    Member,
    Message,
    Role,
)

__all__ = [
    "LOOPBACK",
    "MAX_MESSAGE",
    "Attachment",
    "Channel",
    "Guild",
    "Json",
    "Member",
    "Message",
    "Reply",
    "Role",
    "StandIn",
    "Value",
    "pointed_at",
]
