"""Preparing, from git repositories, wheels and a loopback server that the tests make."""

import gzip
import json
import subprocess
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

from bayeliff.errors import BayeliffError
from scripts.starter.sources import fetching, held_out, manifest, prepare
from scripts.starter.sources.preparing import read

PATH = "some data/tweets.csv"
TWEETS = "label_gold,type,text\n1,offensive,you utter walnut\n0,neither,tea & cake\n0,neither,  \n"
PREPARED = [
    {"text": "you utter walnut", "label": 1, "tag": "offensive"},
    {"text": "tea & cake", "label": 0, "tag": "neither"},
]
ABOUT = 'language = "en"\ncredit = "Us"\nlicence = "MIT"\ncaution = "Invented."\n'


class Library:
    """One repository, and the manifest that pins it."""

    def __init__(self, folder):
        self.clones = folder / "clones"
        self.clone = self.clones / "owner" / "corpus"
        self.out = folder / "out"
        self.clone.joinpath(PATH).parent.mkdir(parents=True)
        self.git("init", "--quiet")

    def git(self, *arguments):
        settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"]
        options = [part for setting in settings for part in ("-c", setting)]
        command = ["git", "-C", self.clone, *options, *arguments]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def commit(self, content):
        self.clone.joinpath(PATH).write_bytes(content.encode())
        self.git("add", ".")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Publish")
        return self.git("rev-parse", "HEAD").decode().strip()

    def publish(self, content=TWEETS, name="tweets", options=""):
        self.pinned = self.commit(content)
        self.sha256 = sha256(content.encode()).hexdigest()
        manifest.PATH.write_text(
            f'[{name}]\n{ABOUT}reader = "english.hatemoji"\n{options}\n[[{name}.repositories]]\n'
            f'name = "owner/corpus"\ncommit = "{self.pinned}"\nfiles."{PATH}" = "{self.sha256}"\n'
        )

    def prepared(self, name="tweets"):
        packed = (self.out / "train" / f"{name}.jsonl.gz").read_bytes()
        return [json.loads(line) for line in gzip.decompress(packed).splitlines()]

    def texts(self, name="tweets"):
        prepare(self.out, [name], self.clones)
        return [row["text"] for row in self.prepared(name)]


def misstate(right, wrong):
    manifest.PATH.write_text(manifest.PATH.read_text().replace(right, wrong))


def harmless(texts):
    return "label_gold,type,text\n" + "".join(f"0,neither,{text}\n" for text in texts)


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "PATH", tmp_path / "manifest.toml")
    monkeypatch.setattr(held_out, "PATH", tmp_path / "held_out.txt")
    held_out.PATH.touch()
    return Library(tmp_path)


@pytest.fixture
def server(library, monkeypatch):
    """Serves the repository as GitHub's raw files are served."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            commit, _, path = unquote(self.path).removeprefix("/owner/corpus/").partition("/")
            try:
                data = library.git("cat-file", "blob", f"{commit}:{path}")
            except subprocess.CalledProcessError:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: self.server.cut])

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.cut = None
        monkeypatch.setattr(fetching, "RAW_FILES", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture(params=["clone", "download"])
def clones(request, library, server):
    return library.clones if request.param == "clone" else None


def test_the_pinned_commit_is_prepared_and_not_the_newest(library, clones):
    library.publish()
    library.commit(harmless(["a later edit"]))
    prepare(library.out, ["tweets"], clones)
    assert library.prepared() == PREPARED


def test_a_wrong_hash_is_named_and_nothing_is_written(library, clones):
    library.publish()
    misstate(library.sha256, "0" * 64)
    message = f"tweets. {PATH} in owner/corpus has the SHA-256 {library.sha256}, .* pins 0{{64}}"
    with pytest.raises(BayeliffError, match=message):
        prepare(library.out, ["tweets"], clones)
    assert not library.out.exists()


def test_a_vanished_commit_is_named(library, clones):
    library.publish()
    misstate(library.pinned, "1" * 40)
    cause = f"read {PATH} at 1{{40}}" if clones else "download .*/owner/corpus/1{40}/.*404"
    with pytest.raises(BayeliffError, match=f"Cannot prepare tweets. Could not {cause}"):
        prepare(library.out, ["tweets"], clones)


def test_a_download_cut_short_fails_and_the_next_run_recovers(library, server):
    library.publish()
    server.cut = 5
    with pytest.raises(BayeliffError, match=r"Could not download .*tweets\.csv"):
        prepare(library.out, ["tweets"])
    server.cut = None
    prepare(library.out, ["tweets"])
    assert library.prepared() == PREPARED


def test_a_prepared_source_is_not_fetched_again(library, tmp_path):
    library.publish()
    prepare(library.out, ["tweets"], library.clones)
    prepare(library.out, ["tweets"], tmp_path / "nowhere")
    assert library.prepared() == PREPARED


def test_an_unknown_name_is_refused_before_any_work(library):
    library.publish()
    with pytest.raises(BayeliffError, match="no source named twits"):
        prepare(library.out, iter(["tweets", "twits"]), library.clones)
    assert not library.out.exists()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("english.hatemoji", "english.nobody", "no reader named english.nobody"),
        ("licence", "license", "not a valid manifest.*license"),
        ("[tweets]", "[tweets", "not a valid manifest"),
    ],
)
def test_a_mistake_in_the_manifest_is_named(library, right, wrong, message):
    library.publish()
    misstate(right, wrong)
    with pytest.raises(BayeliffError, match=message):
        prepare(library.out, ["tweets"], library.clones)


def test_a_cap_draws_the_same_rows_whatever_their_order(library):
    texts = [f"line {number}" for number in range(100)]
    library.publish(harmless(texts), options="cap = 10")
    drawn = library.texts()
    library.out /= "again"
    library.publish(harmless(reversed(texts)), options="cap = 10")
    assert library.texts() == drawn
    assert len(set(drawn)) == 10


def test_a_tidy_source_loses_names_repeats_and_garbled_rows(library):
    library.publish(harmless(["hi @ann", "hi @bob", "caf\ufffd"]), options="tidy = true")
    assert library.texts() == ["hi <@1>"]


@pytest.mark.parametrize(("name", "short"), [("tweets", ["thank you"]), ("en_tatoeba", [])])
def test_texts_of_a_test_set_stay_out(library, tmp_path, name, short):
    unseen = "this one is in no test set at all"
    library.publish(harmless(["@ann This one is in the TEST set!", unseen, "thank you"]), name)
    tested = [json.dumps({"text": text}) for text in ("this one is in the test set", "Thank you")]
    tests = tmp_path / "tests.jsonl.gz"
    tests.write_bytes(gzip.compress("\n".join(tested).encode()))
    held_out.record([(name, read(name, manifest.load()[name], library.clones))], [tests])
    assert library.texts(name) == [unseen, *short]


@pytest.fixture
def wheel(library, monkeypatch):
    """A pinned wheel among the clones, which is also the only place where pip may look."""
    path = library.clones / "small_talk-1.0-py3-none-any.whl"
    chats = {"one": {"messages": [[{"text": "hello"}], [{"text": "hi there"}]]}}
    with ZipFile(path, "w") as archive:
        archive.writestr("chitchat_dataset/dataset.json", json.dumps(chats))
        about = "Metadata-Version: 2.1\nName: small-talk\nVersion: 1.0\n"
        archive.writestr("small_talk-1.0.dist-info/METADATA", about)
        archive.writestr("small_talk-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    manifest.PATH.write_text(
        f'[chat]\n{ABOUT}reader = "everyday.chitchat"\n[chat.package]\nname = "small-talk"\n'
        f'version = "1.0"\nwheel = "{path.name}"\n'
        f'sha256 = "{sha256(path.read_bytes()).hexdigest()}"\n'
    )
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(library.clones))
    return path


def test_a_wheel_is_read(library, wheel, clones):
    prepare(library.out, ["chat"], clones)
    assert library.prepared("chat") == [
        {"text": text, "label": 0} for text in ("hello", "hi there")
    ]


def test_a_missing_wheel_is_named(library, wheel, clones):
    wheel.unlink()
    cause = "read the wheel of small-talk" if clones else "download small-talk==1.0"
    with pytest.raises(BayeliffError, match=cause):
        prepare(library.out, ["chat"], clones)


def test_an_altered_wheel_is_refused(library, wheel):
    wheel.write_bytes(wheel.read_bytes() + b"!")
    with pytest.raises(BayeliffError, match=f"{wheel.name} has the SHA-256"):
        prepare(library.out, ["chat"], library.clones)
