import pytest

from benchwright.items.kinds import ITEM_KINDS
from curation.models import Origin

LETTERED = ["A. Mars", "B. Venus"]
QUESTION = "Which planet is red?"


@pytest.mark.parametrize(
    "options",
    [LETTERED, ["(a) Mars", "(b) Venus"], ["A、Mars", "B、Venus"], ["A)Mars", "B:  Venus"]],
)
def test_an_options_own_letter_is_taken_off(options):
    assert ITEM_KINDS["choice"].without_labels({"options": options})["options"] == ["Mars", "Venus"]


@pytest.mark.parametrize(
    "options",
    [
        ["A. Lincoln", "G. Washington"],
        ["A.D. 79", "B.C. 79"],
        ["A、B", "B、C"],
        ["a.x", "b.x"],
        ["A.", "B."],
    ],
)
def test_what_only_looks_like_a_letter_stays(options):
    assert ITEM_KINDS["choice"].without_labels({"options": options})["options"] == options


def test_typed_letters_are_not_stored(query, project, ann):
    item = {"kind": "choice", "payload": {"options": LETTERED}, "reference": "A"}
    ann.submit(ann.next(), **item)
    ann.post("projects/p/questions/", 201, question=QUESTION, **item)
    stored = [each.current.payload for each in project.queries.all()]
    assert stored == [{"options": ["Mars", "Venus"]}] * 2


def test_stored_letters_are_shown_once_and_asked_as_before(load, cli, ann, ben):
    (query,) = load(QUESTION)
    query.revise(Origin.PERSON, None, kind="choice", payload={"options": LETTERED})
    key = query.current.question_key
    cli("route", "p")
    task = ann.next()
    assert "(A) Mars\n(B) Venus" in ann.page(f"/p/p/write/{task['id']}/")
    ann.submit(task, reference="A", kind="choice", payload={"options": LETTERED})
    assert "(A) Mars" in cli("work", "next", "p", "--as", "ben").out
    query.refresh_from_db()
    assert query.current.question_key == key
    assert query.current.posed == f"{QUESTION}\n\n(A) A. Mars\n(B) B. Venus"
