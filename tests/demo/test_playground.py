"""The playground's server."""

import base64
import socket

import aiohttp
import pytest

from bayeliff.demo.playground.server import playground
from bayeliff.errors import BayeliffError


@pytest.fixture
async def address():
    async with playground() as address:
        yield address


@pytest.fixture
async def client(address):
    async with aiohttp.ClientSession(address) as client:
        yield client


async def test_only_its_own_page_is_answered(client, address):
    for path, headers, status in [
        ("/", {}, 200),
        ("/main.js", {"Origin": address.rstrip("/")}, 200),
        ("/socket", {"Origin": "http://example.invalid"}, 403),
        ("/socket", {"Origin": "null"}, 403),
        ("/", {"Host": "example.invalid"}, 403),
        ("/..%2Fserver.py", {}, 404),
        ("/absent.js", {}, 404),
        ("/attachments/1/1", {}, 404),
    ]:
        async with client.get(path, headers=headers) as response:
            assert response.status == status, (path, headers)


async def test_a_busy_port_is_explained():
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        pytest.raises(BayeliffError, match="--port"),
    ):
        async with playground(busy.getsockname()[1]):
            pass


async def act(client, action):
    async with client.post("/actions", json=action) as response:
        return await response.json()


async def test_bad_requests_are_explained(client):
    for action, problem in [
        ({"type": "Say", "text": "x" * 2001}, "2000"),
        ({"type": "Say", "text": ""}, "needs some text"),
        ({"type": "Submit", "form": "1", "answers": {}}, "no longer open"),
        ({"type": "Play", "scene": "ballet"}, "no such scene"),
        ({"type": "Dance"}, "cannot be sent"),
        ({"type": "Click", "message": "1", "control": "fine"}, "gone"),
        ({"type": "Slash", "name": "bayeliff check", "values": {}}, "text"),
        ({"type": "Slash", "name": "nothing", "values": {}}, "No application command"),
    ]:
        assert problem in (await act(client, action))["problem"]


async def test_another_sites_page_cannot_act(client):
    headers, action = {"Origin": "http://example.invalid"}, {"type": "Say", "text": "hi"}
    async with client.post("/actions", json=action, headers=headers) as response:
        assert response.status == 403


async def test_a_file_reaches_a_command(client):
    data = base64.b64encode(b"text,label\nwhat a snorfwaggle,1\n").decode()
    values = {"file": {"type": "File", "name": "labels.csv", "data": data}}
    async with client.ws_connect("/socket", timeout=aiohttp.ClientWSTimeout(ws_close=0)) as socket:
        await socket.receive_json()
        await act(client, {"type": "Slash", "name": "bayeliff-admin import", "values": values})
        _thinking, answer = await socket.receive_json(), await socket.receive_json()
    assert "New labels: 1" in answer["message"]["content"]
