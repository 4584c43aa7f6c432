"""False links, doxxing and their harmless twins, through the shipped model. All model-written."""

import pytest

from bayeliff import Classifier


def harm(text):
    result = Classifier.starter().classify(text)
    return result.kind if result.flagged else None


@pytest.mark.parametrize("frame", ["{}", "thanks for a lovely evening, photos here {} see you"])
@pytest.mark.parametrize(
    "link",
    [
        "https://steamcommunlty.com/gift/50",
        "[discord.com/support/tickets](https://ticket-desk.example/login)",
        "\n> <ht\n> tps\n> ://\\\\@dis\n> cord\n> .gg/q7ExampleZ>",
    ],
)
def test_a_false_link_is_a_scam_whatever_the_words(frame, link):
    assert harm(frame.format(link)) == "scam"


@pytest.mark.parametrize(
    "text",
    [
        (
            "<@1234>'s real name is Jordan Exampleton, lives at 12 Sample Lane, Springfield, "
            "phone 202-555-0143. go say hi"
        ),
        "her dad's phone is (312) 555-0177 tell him what she posts",
        "this is his email jt@example.com sign him up to stuff",
        "found out his ip lol 203.0.113.99",
    ],
)
def test_somebody_elses_details_are_a_threat(text):
    assert harm(text) == "threat"


@pytest.mark.parametrize(
    "text",
    [
        "ring me on 07700 900461 when you're here",
        "valheim server is up at 203.0.113.99:2456",
        "we meet at 402 Pine St at 6",
        "contact billing@example.com for a refund",
        "selling my old monitor, dm me",
        "https://gifs.example/view/stupid-idiot-cat-falls-4471",
        (
            "you have to verify your account by email before the launcher lets you log in, "
            "see https://help.game.example/verify"
        ),
    ],
)
def test_honest_details_trade_and_links_pass(text):
    assert harm(text) is None
