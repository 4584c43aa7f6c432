import inspect
import re

from scripts.starter.sources import manifest, table
from scripts.starter.sources.readers import english, everyday, international, reader_named

SOURCES = manifest.load()


def test_the_docs_table_is_the_manifests():
    assert table.PAGE.read_text(encoding="utf-8") == table.page_for(SOURCES)


def test_every_file_is_pinned():
    for name, source in SOURCES.items():
        hashes = [each for repository in source.repositories for each in repository.files.values()]
        hashes += [source.package.sha256] if source.package else []
        assert hashes, name
        assert all(re.fullmatch("[0-9a-f]{64}", each) for each in hashes), name
        assert all(re.fullmatch("[0-9a-f]{40}", each.commit) for each in source.repositories), name


def test_every_source_has_a_reader_and_every_reader_a_source():
    written = {
        function
        for module in (english, everyday, international)
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }
    assert {reader_named(source.reader) for source in SOURCES.values()} == written
