"""A job whose calls failed offers what would help, and that does help."""

import re

import pytest

from benchwright.models import LanguageModel
from curation.ingest.job import add_rows
from tests.model_server import fails, says
from tests.support import finish_jobs, item

PAGE = "/p/p/difficulty/"


def works(call, **options):
    return says('{"Overall Score": 7}' if call.model == "j" else "It is a number.", **options)


@pytest.fixture
def difficulty(load, cli, server, project):
    load(item(1), item(2), item(3))
    server.add(
        cli, "m", "--price-in", 1000, "--price-out", 1000, "--max-tokens", 50, "--retries", 0
    )
    server.add(cli, "j", "--price-in", 0, "--price-out", 0)

    def run(*options, status=1):
        cli("difficulty", "p", "--models", "m", "--judge", "j", *options, status=status)
        return project.jobs.first()

    return run


def buttons(page):
    found = re.search(r'class="actions remedies">(.*?)\n</div>', page, re.S)
    return re.findall(r"<button[^>]*>([^<]+)", found[1]) if found else []


def press(person, job, **form):
    person.page(f"/p/p/jobs/{job.pk}/remedy/", form)
    return finish_jobs()


def test_unreadable_verdicts_are_retried_once_for_each_press(difficulty, server, cora):
    server.script = lambda call: says("It is good.")
    difficulty()
    # This one finds the replies stored, and calls nothing.
    job = difficulty()
    assert buttons(cora.page(PAGE)) == ["Retry failed calls (billed again)"]
    assert len(buttons(cora.page("/p/p/jobs/"))) == 1
    for _press in range(2):
        before = len(server.to("j"))
        assert press(cora, job).state == "failed"
        assert len(server.to("j")) == before + 3

    server.script = works
    job = press(cora, job)
    assert (job.state, job.result["unscored"], len(server.to("m"))) == ("done", 0, 3)
    assert buttons(cora.page(PAGE)) == []


def test_a_budget_is_raised_at_each_entry_point(difficulty, server, cora, cli):
    server.script = works
    job = difficulty("--budget", 0.01)
    assert buttons(cora.page(PAGE)) == ["Raise the budget and go on"]
    assert press(cora, job, budget=0.02).result["over_budget"]
    cora.post(f"jobs/{job.pk}/remedy/", 400, budget=-1)
    cora.post(f"jobs/{job.pk}/remedy/", 202, budget=0.03)
    assert "budget of 0.03" in finish_jobs().error
    assert server.calls == []
    cora.post(f"jobs/{job.pk}/remedy/", 202, budget=0.04)
    cora.post(f"jobs/{job.pk}/cancel/")
    assert buttons(cora.page(PAGE)) == ["Resume"]
    assert cli("job", "resume", job.pk, "--budget", 5, "--json").json["kept"] == 2


@pytest.mark.parametrize(
    ("setting", "button", "value"),
    [
        ("max_tokens", "Let m write 100 tokens, and retry", 100),
        ("deadline", "Give m 10 s a call, and retry", 10),
    ],
)
def test_an_administrator_raises_a_limit(
    setting, button, value, difficulty, server, cli, cora, root
):
    def reply(call):
        if call.model == "m" and setting == "max_tokens" and call.body["max_tokens"] < 100:
            return says("The square", "length")
        return works(call, delay=0.4 * (setting == "deadline"))

    server.script = reply
    if setting == "deadline":
        cli("model", "edit", "m", "--deadline", 0.1)
    job = difficulty()
    assert "Ask an administrator to raise" in cora.page(PAGE)
    assert buttons(root.page(PAGE))[0] == button
    cora.page(f"/p/p/jobs/{job.pk}/remedy/", {"model": "m", "setting": setting}, status=403)
    assert press(root, job, model="m", setting=setting).state == "done"
    assert getattr(LanguageModel.objects.get(name="m"), setting) == value


def test_the_cause_is_that_of_the_latest_try(difficulty, server, cora):
    server.script = lambda call: says("It", "length") if call.model == "j" else works(call)
    job = difficulty()
    assert "cut off" in job.error
    server.script = lambda call: fails(400)
    assert "HTTP 400" in press(cora, job).error


def test_a_job_that_is_done_retries_its_few_failures(difficulty, server, cora):
    server.script = lambda call: fails(400) if "2 squared" in call.prompt else works(call)
    job = difficulty(status=0)
    assert job.result["unscored"] == 1
    server.script = works
    assert press(cora, job).result["unscored"] == 0
    assert len(server.to("m")) == 4


def test_a_resumed_job_drops_its_old_warning(difficulty, load, server, cora, cli):
    load(*map(item, range(4, 60)))
    server.script = lambda call: fails(503)
    job = difficulty()
    assert any("kept failing" in warning for warning in job.warnings)
    server.script = works
    cli("job", "resume", job.pk, "--retry")
    assert "kept failing" not in cora.page(PAGE)


def test_a_job_that_calls_no_model_has_nothing_to_retry(load, cora):
    load(item(1))
    job = cora.post("projects/p/route/", 202)["id"]
    cora.post(f"jobs/{job}/cancel/")
    assert buttons(cora.page("/p/p/route/")) == ["Resume"]
    cora.post(f"jobs/{job}/remedy/", 400, retry=True)
    cora.post(f"jobs/{job}/resume/", 202)


def test_a_resumed_import_keeps_its_warnings_about_the_rows_that_it_has_read(
    cli, file, project, monkeypatch
):
    def fail_on_the_second_file(source, rows):
        if source.name == "b.jsonl":
            raise OSError("The disk is gone")
        return add_rows(source, rows)

    logs = [file(["12", "13"], "a.jsonl"), file(["Why is the sky blue?"], "b.jsonl")]
    with monkeypatch.context() as patch:
        patch.setattr("curation.ingest.job.add_rows", fail_on_the_second_file)
        cli("ingest", "p", *logs, status=1)
    assert "bare numbers" in cli("job", "resume", project.jobs.get().pk).err
