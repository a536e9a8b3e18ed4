"""One declaration gives a stage's options to its page, its API route and its command."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Annotated, TypedDict

import pytest
from django.core.management import call_command
from drf_spectacular.generators import SchemaGenerator

from benchwright import urls
from benchwright.errors import Refused
from benchwright.jobs import registry
from benchwright.stages import base
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.command import StageCommand
from benchwright.stages.options import Choice, Count, Names, Switch
from benchwright.stages.views import stage_urls
from benchwright.ui import navigation
from tests.support import finish_jobs


@dataclass(frozen=True, kw_only=True)
class GreetOptions:
    people: Annotated[
        Sequence[str], Names("People", offered=lambda project: ["ann", "ben"], remembered=True)
    ]
    word: Annotated[str, Choice("Word", choices=[("hello", "Hello"), ("hi", "Hi")])] = "hello"
    times: Annotated[int | None, Count("Times", help="how often")] = None
    wave: Annotated[bool, Switch("Wave too")] = True


class Greetings(TypedDict):
    greeted: int


def greet(lease):
    return {"greeted": len(GreetOptions(**lease.options).people)}


class GreetStage(BaseStage[GreetOptions]):
    job = registry.JobKind("greet", "Greet", greet, summary="Greeted: %(greeted)d.")
    help = "Greet some people."
    options_class = GreetOptions
    api_path = "greet/"
    page = Page("greet/", "greet", "workspace/run.html")
    tab = navigation.Tab(99, navigation.Section.CLEAN_UP, "Greetings", "greet")
    dry_run_help = "count them only"

    def check(self, project, options):
        if options.times == 13:
            raise Refused("That is unlucky.")

    def preview(self, project, options) -> Greetings:
        return {"greeted": len(options.people)}


class GreetCommand(StageCommand):
    stage = GreetStage()


@pytest.fixture
def greet_urls(monkeypatch, settings):
    """Register the stage for one test."""
    monkeypatch.setattr(base, "STAGES", [])
    monkeypatch.setattr(navigation, "_TABS", dict(navigation._TABS))
    base.register(GreetStage())
    module = ModuleType("greet_urls")
    module.urlpatterns = [*stage_urls(base.STAGES), *urls.urlpatterns]
    settings.ROOT_URLCONF = module
    yield stage_urls(base.STAGES)
    del registry.JOB_KINDS["greet"]


def test_a_new_stage_stores_the_same_options_from_each_entry_point(greet_urls, project, cora):
    given = {"people": ["ann", "ben"], "word": "hi", "times": 2, "wave": False}
    cora.page("/p/p/greet/", {"people": ["ann", "ben"], "word": "hi", "times": "2"})
    finish_jobs()
    cora.post("projects/p/greet/", 202, **given)
    finish_jobs()
    call_command(GreetCommand(), "p", "--people=ann,ben", "--word=hi", "--times=2", "--no-wave")
    jobs = project.jobs.all()
    assert [(job.options, job.result) for job in jobs] == [(given, {"greeted": 2})] * 3


def test_its_defaults_are_the_same_at_each_entry_point(greet_urls, project, cora):
    cora.page("/p/p/greet/", {"people": "ann", "wave": "on"})
    finish_jobs()
    cora.post("projects/p/greet/", 202, people=["ann"])
    finish_jobs()
    call_command(GreetCommand(), "p", "--people=ann")
    stored = {"people": ["ann"], "word": "hello", "times": None, "wave": True}
    assert [job.options for job in project.jobs.all()] == [stored] * 3
    form = cora.pages.get("/p/p/greet/").context_data["form"]
    assert [field.value() for field in form] == [["ann"], None, None, True]
    assert "Greetings" in cora.page("/p/p/privacy/")


def test_it_refuses_and_previews_at_each_entry_point(greet_urls, project, cora, ann, capsys):
    assert "That is unlucky." in cora.page("/p/p/greet/", {"people": "ann", "times": "13"})
    refusal = cora.post("projects/p/greet/", 400, people=["ann"], times=13)
    assert refusal == {"detail": "That is unlucky."}
    with pytest.raises(SystemExit):
        call_command(GreetCommand(), "p", "--people=ann", "--times=13")
    assert "That is unlucky." in capsys.readouterr().err
    assert set(cora.post("projects/p/greet/", 400, times=0)) == {"people", "times"}
    ann.post("projects/p/greet/", 403, people=["ann"])

    page = cora.pages.post("/p/p/greet/", {"people": "ann", "dry_run": ""})
    assert page.context_data["preview"] == {"greeted": 1}
    assert cora.post("projects/p/greet/", people=["ann"], dry_run=True) == {"greeted": 1}
    call_command(GreetCommand(), "p", "--people=ann", "--dry-run", "--json")
    assert capsys.readouterr().out == '{"greeted": 1}\n'
    assert not project.jobs.exists()


def test_its_options_are_in_the_schema_and_the_help(greet_urls):
    schema = SchemaGenerator(patterns=greet_urls).get_schema(public=True)
    request = schema["components"]["schemas"]["GreetRequest"]
    assert list(request["properties"]) == ["people", "word", "times", "wave", "dry_run"]
    assert request["required"] == ["people"]
    assert request["properties"]["times"]["description"] == "How often."
    preview = schema["paths"]["/api/v1/projects/{slug}/greet/"]["post"]["responses"]["200"]
    assert list(preview["content"]["application/json"]["schema"]["properties"]) == ["greeted"]
    usage = GreetCommand().create_parser("benchwright", "greet").format_help()
    assert "Greet some people." in usage
    assert "how often" in usage


def test_the_stages_store_the_options_that_earlier_versions_did(load, cli, cora, server, project):
    """A job that is still queued after an upgrade has these, and so must a request to join it."""
    load("Why?")
    server.add(cli, "m")
    asking = {"sample": None, "budget": None, "retry": False}
    panel = {"models": ["m"], "judge": "builtin", "keep": 0.5, "by": "hardest", "quorum": None}
    expected = [
        ("dedup", {}, {}),
        ("classify", {}, {}),
        ("topics", {}, {"count": None}),
        ("screen", {"model": "m"}, {"model": "m", "ignore": [], **asking}),
        ("draft", {"model": "m"}, {"model": "m", "replace": False, **asking}),
        ("difficulty", {"models": ["m"]}, {**panel, **asking}),
        ("route", {}, {"limit": None, "unscored": False}),
        ("audit", {}, {"model": "", "fetch": True, **asking}),
    ]
    for path, body, stored in expected:
        job = cora.post(f"projects/p/{path}/", 202, **body)
        assert project.jobs.get(pk=job["id"]).options == stored
        assert cora.post(f"projects/p/{path}/", 202, **body)["id"] == job["id"]
