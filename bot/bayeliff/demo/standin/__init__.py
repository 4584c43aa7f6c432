"""A stand-in for Discord on the loopback interface, to which unmodified discord.py connects."""

from bayeliff.demo.standin.driver import StandIn, pointed_at
from bayeliff.demo.standin.interactions import Reply, Value
from bayeliff.demo.standin.world import Attachment, Member, Message

__all__ = ["Attachment", "Member", "Message", "Reply", "StandIn", "Value", "pointed_at"]
