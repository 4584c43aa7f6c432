"""What every API request passes through: the token, rate limits, injected faults and a log."""

import time
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http import HTTPStatus
from urllib.parse import unquote

from aiohttp import web
from aiohttp.typedefs import Handler

from scripts.harness.wire import API, ApiError, respond

# Discord publishes only the global limit. Five writes in five seconds a channel is the usual guess.
GLOBAL_LIMIT = 50
ROUTE_LIMIT = 5
CHANNEL_WRITE_SECONDS = 5.0
NO_LIMIT = 1_000_000
INJECTED_RETRY_SECONDS = 0.05


@dataclass(frozen=True)
class ApiCall:
    route: str  # Such as "POST /channels/123/messages".
    status: int
    reason: str  # For the audit log.


@dataclass
class Fault:
    pattern: str
    status: int
    times: int
    applied: bool
    code: int
    retry_after: float


@dataclass
class Window:
    """A fixed window of requests, which opens with the first of them."""

    limit: int
    seconds: float
    used: int = 0
    closes: float = 0.0

    def admit(self, now: float) -> bool:
        if now >= self.closes:
            self.used, self.closes = 0, now + self.seconds
        self.used += 1
        return self.used <= self.limit


@dataclass
class Traffic:
    token: str
    second: float  # How long a second of rate limiting lasts; 0 for no limits.
    calls: list[ApiCall] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    last_seen: float = 0.0
    _windows: dict[str, Window] = field(default_factory=dict)

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not request.path.startswith(API):
            return await handler(request)
        route = f"{request.method} {request.path.removeprefix(API)}"
        try:
            response = await self._guard(route, request, handler)
        except ApiError as error:
            response = respond(error.body, error.status)
        reason = unquote(request.headers.get("X-Audit-Log-Reason", ""))
        self.calls.append(ApiCall(route, response.status, reason))
        self.last_seen = time.monotonic()
        return response

    async def _guard(self, route: str, request: web.Request, call: Handler) -> web.StreamResponse:
        if "token" in request.match_info:  # Interactions carry their own token and no limit.
            return await self._or_fault(route, request, call)
        if request.headers.get("Authorization") != f"Bot {self.token}":
            raise ApiError(HTTPStatus.UNAUTHORIZED, 0, "401: Unauthorized")
        now = time.monotonic()
        overall, window = self._window("global", GLOBAL_LIMIT, 1.0), self._route_window(request)
        for each in (overall, window):
            if not each.admit(now):
                return _slow_down(each.closes - now, everywhere=each is overall)
        headers = {
            "X-RateLimit-Limit": str(window.limit),
            "X-RateLimit-Remaining": str(window.limit - window.used),
            "X-RateLimit-Reset-After": str(window.closes - now),
        }
        response = await self._or_fault(route, request, call)
        response.headers.update(headers)
        return response

    async def _or_fault(
        self, route: str, request: web.Request, call: Handler
    ) -> web.StreamResponse:
        fault = next((f for f in self.faults if f.times and fnmatch(route, f.pattern)), None)
        if fault is None:
            return await call(request)
        fault.times -= 1
        if fault.applied:
            await call(request)
        if fault.status == HTTPStatus.TOO_MANY_REQUESTS:
            return _slow_down(fault.retry_after, everywhere=False, code=fault.code)
        return respond(
            {"code": fault.code, "message": HTTPStatus(fault.status).phrase}, fault.status
        )

    def _route_window(self, request: web.Request) -> Window:
        match = request.match_info
        major = match.get("channel") or match.get("server")
        writes = "channel" in match and request.method in {"POST", "PATCH"}
        name = f"{request.method} {match.route.resource} {major}"
        return self._window(name, ROUTE_LIMIT, CHANNEL_WRITE_SECONDS if writes else 1.0)

    def _window(self, name: str, limit: int, seconds: float) -> Window:
        fresh = Window(limit if self.second else NO_LIMIT, seconds * self.second)
        return self._windows.setdefault(name, fresh)


def _slow_down(seconds: float, *, everywhere: bool, code: int = 0) -> web.Response:
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": everywhere}
    return respond(body | {"code": code}, HTTPStatus.TOO_MANY_REQUESTS)
