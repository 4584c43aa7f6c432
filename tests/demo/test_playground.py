"""The playground's server."""

import base64

import aiohttp
import pytest
from yarl import URL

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
        ("/attachments/1", {}, 404),
    ]:
        async with client.get(path, headers=headers) as response:
            assert response.status == status, (path, headers)


async def test_a_busy_port_is_explained(address):
    with pytest.raises(BayeliffError, match="--port"):
        async with playground(URL(address).port):
            pass


async def test_bad_requests_are_explained_and_the_connection_lives_on(client):
    async with client.ws_connect("/socket") as socket:
        chat = (await socket.receive_json())["channels"][0]["name"]
        for request, problem in [
            ({"type": "Say", "channel": chat, "text": "x" * 4001}, "4000"),
            ({"type": "Say", "channel": chat, "text": ""}, "needs some text"),
            ({"type": "Submit", "form": "1", "answers": {}}, "no longer open"),
            ({"type": "Play", "scene": "ballet"}, "no such scene"),
            ({"type": "Dance"}, "cannot be sent"),
            ({"type": "Click", "message": "1", "label": "Fine", "values": []}, "gone"),
            ({"type": "Slash", "channel": chat, "name": "bayeliff check", "values": {}}, "text"),
            ({"type": "Slash", "channel": chat, "name": "nothing", "values": {}}, "no command"),
        ]:
            await socket.send_json({"id": 7, "action": request})
            done = await socket.receive_json()
            assert (done["id"], problem in done["problem"]) == (7, True)


async def test_a_file_reaches_a_command(client):
    data = base64.b64encode(b"text,label\nwhat a snorfwaggle,1\n").decode()
    values = {"file": {"type": "File", "name": "labels.csv", "data": data}}
    async with client.ws_connect("/socket") as socket:
        await socket.receive_json()
        command = {"type": "Slash", "channel": "", "name": "bayeliff-admin import"}
        await socket.send_json({"id": 1, "action": command | {"values": values}})
        thinking, answer = await socket.receive_json(), await socket.receive_json()
    assert not thinking["content"]
    assert "New labels: 1" in answer["content"]
