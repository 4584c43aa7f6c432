"""A modal's fields, and the data that Discord sends when someone submits it."""

from collections.abc import Iterator, Mapping, Sequence

from discord import ComponentType

from bayeliff.demo.standin.bodies import invalid
from bayeliff.demo.standin.world import Json
from bayeliff.errors import BayeliffError

COMPONENTS = range(1, 6)
LONGEST_LABEL = 45
LONGEST_TEXT = 4_000

Answers = Mapping[str, str | Sequence[str]]  # by each field's label


def checked(modal: Json) -> Json:
    if len(modal["components"]) not in COMPONENTS:
        raise invalid("a modal has 1 to 5 components")
    if any(len(text) > LONGEST_LABEL for text in (modal["title"], *dict(fields(modal)))):
        raise invalid(f"a modal's title and labels must be {LONGEST_LABEL} or fewer in length")
    return modal


def fields(modal: Json) -> Iterator[tuple[str, Json]]:
    """Each input with its label. It stands in a label component, or in a row of its own."""
    for outer in modal["components"]:
        for inner in [outer["component"]] if "component" in outer else outer.get("components", ()):
            yield outer.get("label") or inner["label"], inner


def submission(modal: Json, answers: Answers) -> Json:
    inputs = dict(fields(modal))
    if unknown := answers.keys() - inputs.keys():
        raise BayeliffError(f"That form has no field called {min(unknown)!r}.")
    given = [_answer(label, field, answers.get(label, "")) for label, field in inputs.items()]
    labelled = [{"type": ComponentType.label.value, "component": answer} for answer in given]
    return {"custom_id": modal["custom_id"], "components": labelled}


def _answer(label: str, field: Json, value: str | Sequence[str]) -> Json:
    if field.get("required", True) and not value:
        raise BayeliffError(f"{label!r} needs an answer.")
    answer = {"type": field["type"], "custom_id": field["custom_id"]}
    if field["type"] != ComponentType.text_input.value:
        return answer | {"values": list(value)}
    if len(value) > (longest := field.get("max_length") or LONGEST_TEXT):
        raise BayeliffError(f"{label!r} takes {longest:,} characters.")
    return answer | {"value": value}
