import json

import pytest
from django.utils import timezone

from tests.support import item

NEXT = "projects/p/rating-tasks/next/"


@pytest.fixture
def answered(squares, models, cli):
    cli("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "judge")


def rate_all(person, score):
    while (sent := person.client.post(f"/api/v1/{NEXT}")).status_code == 200:
        task = sent.json()
        person.post(f"projects/p/rating-tasks/{task['id']}/", score=score(task))
        yield task


def by_truth(task):
    return 8 if task["answer"] == f"It is {task['reference']}." else 3


def test_people_rate_blind_and_are_compared(answered, cora, ann, ben, cli):
    made = cora.post("projects/p/rating-tasks/", 201, version="1.0", questions=3, people=2)
    assert made == {"questions": 3, "answers": 6, "tasks": 12}
    tasks = list(rate_all(ann, by_truth))
    assert len(tasks) == len(list(rate_all(ben, by_truth))) == 6
    assert not any(word in json.dumps(tasks) for word in ("good", "bad", "judge", "says"))
    assert list(rate_all(cora, by_truth)) == []
    found = cora.get("projects/p/agreement/")
    assert found["judges"][0]["text"] == {"pearson": 1, "spearman": 1, "kendall": 1, "n": 3}
    assert [(each["rater"], each["text"]["n"]) for each in found["people"]] == [
        ("human:ann", 3),
        ("human:ben", 3),
    ]
    table = cli("leaderboard", "p", "1.0", "--judge", "human", "--json").json
    assert [each["overall"] for each in table["models"]] == [8, 3]


def test_a_larger_sample_adds_only_the_rest(answered, cli):
    def sample(size):
        return cli("rate", "sample", "p", "1.0", "--questions", size, "--json").json["tasks"]

    assert [sample(1), sample(1), sample(3)] == [2, 0, 4]
    assert cli("rate", "close", "p", "--json").json == {"closed": 6, "open": 0, "rated": 0}


def test_a_task_is_held_until_its_lease_ends(answered, cli, ann, ben, project):
    cli("rate", "sample", "p", "1.0")
    first = ann.post(NEXT)["id"]
    assert ann.post(NEXT)["id"] == first
    ben.post(f"projects/p/rating-tasks/{first}/", 409, score=5)
    project.rating_tasks.update(lease_ends_at=timezone.now())
    assert ben.post(NEXT)["id"] == first
    ann.post(f"projects/p/rating-tasks/{first}/", 409, score=5)
    ben.post(f"projects/p/rating-tasks/{first}/skip/", 204)
    assert ben.post(NEXT)["id"] != first


def test_a_repeat_is_harmless_and_a_correction_counts(answered, cli, ann, project):
    cli("rate", "sample", "p", "1.0")
    id = ann.post(NEXT)["id"]
    assert "from 1 to 10" in ann.post(f"projects/p/rating-tasks/{id}/", 400, score=11)["detail"]
    for score in (4, 4, 6):
        cli("rate", "score", "p", id, score, "--as", "ann")
    task = project.rating_tasks.get(pk=id)
    assert [r.score for r in task.query.ratings.filter(rater="human:ann")] == [4, 6]
    assert (
        cli("leaderboard", "p", "1.0", "--judge", "human", "--json").json["models"][0]["overall"]
        == 6
    )


def test_with_no_answers_it_says_what_to_do(squares, cli):
    assert "evaluate it" in cli("rate", "sample", "p", "1.0", status=1).err


def test_a_corrected_item_is_rated_anew_and_not_paired_with_the_old(
    answered, cli, ann, adopt, cora
):
    cli("rate", "sample", "p", "1.0")
    list(rate_all(ann, by_truth))
    adopt("1.1", *(item(n, reference=str(n)) for n in range(2, 6)))
    cli("evaluate", "p", "1.1", "--models", "good,bad", "--judge", "judge")
    assert cora.get("projects/p/agreement/?rater=judge")["text"]["pearson"] == 1
    assert cli("rate", "sample", "p", "1.1", "--json").json["tasks"] == 8


def test_a_task_that_was_taken_back_returns_its_comment(answered, cora, ann):
    cora.post("projects/p/rating-tasks/", 201, version="1.0", questions=1)
    path = f"/p/p/rate/{ann.post(NEXT)['id']}/"
    cora.page("/p/p/rate/close/", {})
    assert "was taken back" in ann.page(path)
    page = ann.page(path, {"score": 3, "comment": "It squares nothing."})
    assert "was taken back" in page
    assert "It squares nothing." in page
