"""The Python client, against a real server."""

import pytest
from benchwright_client import BenchwrightError, Client, Project

from tests.support import chat, item


@pytest.fixture
def url(started):
    return started.serve()["url"]


@pytest.fixture
def client(started, url):
    with Client(url, started.token()) as client:
        yield client


def test_it_uploads_waits_and_pages(client, file):
    states = []
    project = Project(client, "p", progress=lambda job: states.append(job["state"]))
    log = file([{"ask": f"Why {n}?"} for n in range(25)], "日志.jsonl")
    assert project.upload("ingest", log, map={"question": "ask"})["added"] == 25
    assert states[-1] == "done"
    rows = client.pages("projects/p/queries/", page_size=10)
    assert sorted(row["question"] for row in rows) == sorted(f"Why {n}?" for n in range(25))
    assert project.run("route", unscored=True, limit=3)["routed"] == 3


def test_a_submission_that_broke_off_asks_only_for_the_rest(client, file, tmp_path):
    project = Project(client, "p")
    rows = [item(n, kind="short") for n in range(2, 14)]
    rows.append(
        {"id": "chat", "messages": chat("Take 7.", "Yes.", "Square it."), "reference": "49"}
    )
    project.upload("adopt", file(rows), version="1.0")
    assert [each["reference"] for each in project.items("1.0")][:2] == ["4", "9"]
    asked = []

    def answer(messages):
        asked.append(messages)
        if len(asked) == 5:
            raise TimeoutError
        return "49"

    with pytest.raises(TimeoutError):
        project.submit("1.0", "a", answer, keep=tmp_path / "kept.jsonl")
    assert project.submit("1.0", "a", answer, keep=tmp_path / "kept.jsonl")["state"] == "done"
    assert (len(asked), asked[-1]) == (14, rows[-1]["messages"])

    project.submit("1.0", "b", lambda messages: "0")
    verdict = project.gate("1.0", baseline="a", candidate="b", max_drop=0.1)
    assert not verdict["passed"]
    assert {each["question_id"] for each in verdict["regressed"]} >= {"q7"}


def test_whatever_goes_wrong_is_one_error_that_says_why(started, url, client, file):
    def error_of(call, *arguments, **options):
        with pytest.raises(BenchwrightError) as caught:
            call(*arguments, **options)
        return caught.value

    project = Project(client, "p")
    assert error_of(Project(client, "q").run, "route").status == 404
    assert "colour" in str(error_of(project.run, "route", colour="red"))
    assert "stgae" in str(error_of(client.get, "projects/p/queries/", stgae="new"))
    stopped = error_of(project.run, "rejudge", judge="builtin")
    assert (stopped.body["state"], "evaluate one first" in str(stopped)) == ("failed", True)
    with Client(url, "wrong") as stranger:
        assert error_of(stranger.get, "me/").status == 401
    started.close()
    assert "No reply" in str(error_of(client.get, "me/"))
