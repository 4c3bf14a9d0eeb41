import pytest

from ccbench.board.card import NOT_STATED, Card, card_beside, parse_card, write_card
from ccbench.errors import UserError


@pytest.mark.parametrize("nothing", [None, "", " ", {}, "{}", {"paper": None, "code": " "}])
def test_fields_default_to_not_stated(nothing):
    assert parse_card(nothing) == Card()
    assert Card().protocol == NOT_STATED


def test_a_card_as_people_type_it():
    card = parse_card('{"Training data": ["NUS-8", "Cube+"], "trained-on-scored-images": "Yes"}')
    assert card.training_sets == ("nus-8", "cube+")
    assert card.trained_on_scored_images


def test_a_card_comes_back_from_beside_its_file(tmp_path):
    card, predictions = Card(authors="Zoë", protocol="folds"), tmp_path / "fc4+v1.2.csv"
    assert card_beside(predictions) == Card()
    path = write_card(card, predictions)
    assert path.name == "fc4+v1.2.json"
    assert card_beside(predictions) == card
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    assert card_beside(predictions) == card


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("{authors: 1}", "not JSON"),
        ("[" * 50_000, "not JSON"),
        ("[1]", "JSON object"),
        ({"trainig_data": "x"}, "no field 'trainig_data'"),
        ({"paper": {"url": "x"}}, "must be text"),
        ({"paper": "x" * 2001}, "over 2000"),
        ({"paper": "a\0b"}, "control character"),
        ({"trained_on_scored_images": "partly"}, "true or false"),
        ({"format": 2}, "Upgrade"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_card_is_refused_with_the_cause(given, cause):
    with pytest.raises(UserError, match=cause):
        parse_card(given)
