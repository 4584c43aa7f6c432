"""What handlers may reach: the running parts of the bot, and never the cog itself."""

from dataclasses import dataclass, field

from bayeliff.cog.demonstration.live import LiveDemos
from bayeliff.cog.listening.listener import Listener
from bayeliff.review.intake import Intake
from bayeliff.review.reports import Reports
from bayeliff.state.app import App
from bayeliff.state.worker import Worker


@dataclass(frozen=True, slots=True)
class CallContext:
    app: App
    listener: Listener
    intake: Intake
    reports: Reports
    publishing: Worker
    following_up: Worker
    demos: LiveDemos = field(default_factory=LiveDemos)
