import pytest

from bayeliff import privacy
from bayeliff.state.app import DAY
from bayeliff.store.labels import Label
from bayeliff.teaching import labels


@pytest.mark.parametrize(
    ("sightings", "kept"),
    [
        ({0: False, 29: False}, True),
        ({0: False, 30: False}, False),
        ({0: False, 20: True, 21: False, 40: False}, True),
        ({0: None, 400: None}, True),
        ({0: False, 400: None}, True),
    ],
)
async def test_data_goes_only_after_a_known_absence(app, server, db_path, sightings, kept):
    await labels.record(app, server, Label("you utter zanzibork", True))
    for day, present in sightings.items():
        app.now = lambda day=day: day * DAY
        await privacy.forget_departed(app, lambda _, present=present: present)
    assert (server.id in app.servers) == kept
    assert any(b"zanzibork" in path.read_bytes() for path in db_path.parent.iterdir()) == kept
