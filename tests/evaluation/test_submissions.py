import json
from datetime import timedelta

import pytest
from django.utils import timezone

from benchwright.jobs.runner import run_to_end
from tests.model_server import fails
from tests.support import finish_jobs, item

SECRET = "zebra-crossing"


@pytest.fixture
def sheet(file):
    def write(numbers=range(2, 6), model="mine", text="It is {}."):
        rows = [
            {"question_id": f"q{n}", "model_id": model, "answer": text.format(n * n)}
            for n in numbers
        ]
        return file(rows, "answers.jsonl")

    return write


def send(person, file, status=202, **fields):
    return person.upload("projects/p/submissions/", file, status, version="1.0", **fields)


def test_a_submission_gets_a_report_and_a_place_on_the_table(squares, sheet, ann, ben, board):
    sent = send(ann, sheet())
    assert send(ann, sheet())["id"] == sent["id"]
    finish_jobs()
    report = ann.get(f"projects/p/submissions/{sent['id']}/")
    assert (report["state"], report["scores"]["scored"]) == ("done", 4)
    assert report["scores"]["overall"] == board()["models"][0]["overall"] > 7
    ben.get(f"projects/p/submissions/{sent['id']}/", 404)
    assert ben.get("projects/p/submissions/")["results"] == []


def test_missing_repeated_and_unknown_ids_are_named_first(squares, sheet, ann, project):
    refusal = send(ann, sheet([2, 3, 3, 9]), 400)
    assert [refusal[k] for k in ("missing", "repeated", "unknown")] == [
        ["q4", "q5"],
        ["q3"],
        ["q9"],
    ]
    assert "Missing ids: q4, q5." in refusal["detail"]
    assert not project.answers.exists()
    assert not project.submissions.exists()


def test_the_limit_is_per_person_and_day(squares, sheet, ann, ben, cli, project):
    cli("submission", "rules", "p", "--daily-limit", 2)
    send(ann, sheet(model="a"))
    send(ann, sheet(model="b"))
    with sheet(model="c").open("rb") as file:
        late = ann.client.post("/api/v1/projects/p/submissions/", {"files": file, "version": "1.0"})
    assert late.status_code == 429
    assert 86_000 < int(late["Retry-After"]) <= 86_401
    assert not project.answers.filter(model="c").exists()
    send(ben, sheet(model="d"))
    project.submissions.filter(model="a").update(created_at=timezone.now() - timedelta(hours=25))
    send(ann, sheet(model="c"))


def test_hidden_references_stay_hidden(adopt, models, sheet, ann, cora, cli):
    adopt("1.0", item(2, reference=SECRET, evidences=[{"url": "", "quote": SECRET}]))
    cora.patch("projects/p/submission-rules/", judge="judge")
    id = send(ann, sheet([2]))["id"]
    finish_jobs()
    send(cora, sheet([2], "other"))
    finish_jobs()
    cli("rate", "sample", "p", "1.0")
    api = [f"submissions/{id}/", "releases/1.0/questions/", "releases/1.0/leaderboard/"]
    paths = [f"/p/p/submissions/{id}/", *(f"/api/v1/projects/p/{path}" for path in api)]
    assert [path for path in paths if SECRET in ann.page(path)] == []
    assert SECRET not in json.dumps(ann.post("projects/p/rating-tasks/next/"))
    assert f"The reference says {SECRET}" in cora.page(paths[0])
    cli("submission", "rules", "p", "--no-hide-references")
    assert f"The reference says {SECRET}" in ann.page(paths[0])


def test_a_judges_error_is_for_curators(squares, models, sheet, ann, cora):
    cora.patch("projects/p/submission-rules/", judge="judge")
    models.script = lambda call: fails(401, call.prompt)
    id = send(ann, sheet())["id"]
    assert finish_jobs().state == "failed"
    assert "A curator can see why" in ann.get(f"projects/p/submissions/{id}/")["message"]
    assert "401" in cora.get(f"projects/p/submissions/{id}/")["message"]


def test_an_outage_does_not_use_up_the_allowance(squares, models, sheet, ann, cli, file):
    cli("submission", "rules", "p", "--judge", "judge", "--daily-limit", 1)
    working = models.script
    models.script = lambda call: fails(400)
    send(ann, file(sheet().read_text().replace("It is 4.", "")))
    assert finish_jobs().state == "failed"
    models.script = lambda call: fails(400) if "It is 9." in call.prompt else working(call)
    send(ann, sheet())
    assert finish_jobs().result["unscored"] == 1
    models.script = working
    send(ann, sheet())
    assert finish_jobs().result["unscored"] == 0
    send(ann, sheet(text="Perhaps {}."), 429)


def test_a_file_that_uses_up_the_budget_counts(squares, models, sheet, ann, cli):
    cli("model", "edit", "judge", "--price-in", 1, "--price-out", 1)
    cli("submission", "rules", "p", "--judge", "judge", "--daily-limit", 1, "--budget", 0)
    send(ann, sheet())
    assert "budget" in finish_jobs().error
    send(ann, sheet(text="Perhaps {}."), 429)


def test_a_submission_does_not_change_the_default_table(
    squares, adopt, models, record, sheet, ann, cli, board
):
    record("panel", m=[1, 2, 3, 4])
    cli("submission", "add", "p", "1.0", sheet())
    assert board()["judge"] == "panel"
    cli("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    cli("submission", "add", "p", "1.0", sheet(model="later"))
    assert board()["judge"] == "judge"
    assert len(board("--judge", "builtin")["models"]) == 2
    adopt("1.1", *map(item, range(2, 5)))
    cli("submission", "add", "p", "1.1", sheet(range(2, 5)))
    assert "<h1>Leaderboard 1.0</h1>" in ann.page("/p/p/leaderboard/")
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    assert "good" in cli("suite", "show", "s").out


def test_a_name_cannot_be_taken_from_another(squares, models, sheet, ann, ben):
    send(ann, sheet())
    assert "is taken" in send(ben, sheet(), 409)["detail"]
    assert "is taken" in send(ben, sheet(model="good"), 409)["detail"]
    send(ben, sheet(), model="renamed")


def test_only_changed_answers_are_judged_again(squares, models, sheet, cli, file):
    cli("submission", "rules", "p", "--judge", "judge")
    cli("submission", "add", "p", "1.0", sheet())
    changed = file(sheet().read_text().replace("It is 4.", "No.").replace("It is 9.", " "))
    scores = cli("submission", "add", "p", "1.0", changed, "--json").json["scores"]
    assert (scores["scored"], scores["failed"], len(models.calls)) == (4, 1, 5)


def test_answers_are_redacted(squares, sheet, cli, project):
    cli("submission", "add", "p", "1.0", sheet(text="{}. Mail jo.bloggs@gmail.com"))
    assert not project.answers.filter(text__contains="bloggs").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"question_id": "q2", "answer": "4"}\n{oops\n', "line 2"),
        ('{"question_id": "q2", "answer": "4"}\n', "no model_id"),
        ('{"question_id": "q2"}\n', "needs question_id and answer"),
        ("question_id,model_id,answer\nq2,a,4\nq3,b,9\n", "of one model"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(squares, ann, file, content, cause):
    assert cause in send(ann, file(content), 400)["detail"]


def test_a_blank_answer_gets_the_lowest_score(squares, sheet, cli, file, board):
    cli("submission", "add", "p", "1.0", file(sheet().read_text().replace("It is 4.", "")))
    (mine,) = board()["models"]
    assert (mine["failed"], mine["unscored"]) == (1, 0)
    assert mine["overall"] < mine["overall_answered"] - 1
    blank = board("--answers", "mine")["answers"][0]
    assert (blank["question_id"], blank["score"], blank["failure"]) == ("q2", 0, "empty")
    assert "Every answer" in cli("submission", "add", "p", "1.0", sheet(text=""), status=1).err


def test_the_newer_submission_counts_whichever_ends_last(squares, sheet, ann, board, project):
    send(ann, sheet(text="No idea."))
    send(ann, sheet())
    for submission in project.submissions.order_by("-pk"):
        run_to_end(submission.job)
    assert board()["models"][0]["overall"] > 7
