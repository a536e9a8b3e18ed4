"""Every route, walked as each kind of visitor, so that a new one cannot forget its guard."""

import re

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from tests.model_server import fails, opinion, says
from tests.support import Person, item

MARKUP = '<img src=x onerror="alert(1)">'
FOR_ANNOTATORS = re.compile(
    r"/p/p/(counts/|(write|verify)/(\d+/)?|tasks/\d+/\w+/|questions/|try/|drafts/\d+/discard/)?"
    r"|/api/v1/projects/p/(status/|taxonomy/|tasks/(next|queue)/|questions/|try/)?"
    r"|/api/v1/tasks/\d+/(\w+/)?"
    r"|/p/p/(leaderboard/(1.0/(download/)?)?|(submissions|rate)/(\d+/)?|releases/1.0/questions/)"
    r"|/api/v1/projects/p/releases/1.0/(questions/|leaderboards/|leaderboard/(download/)?)"
    r"|/api/v1/projects/p/(submissions/(\d+/)?|rating-tasks/(next/|\d+/(skip/)?))"
)
METHODS = ("get", "post", "put", "patch", "delete")


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


@pytest.fixture
def paths(project, verified, load, cli, cora, file, server):
    """The paths that belong to a project with one of everything, and markup in all its text."""
    evidences = [{"url": "javascript:alert(1)", "quote": MARKUP}]
    row = {"question": MARKUP, "reference": MARKUP, "category": MARKUP, "evidences": evidences}
    (query,) = verified({**row, "id": MARKUP, MARKUP: MARKUP})
    other = load({**row, "id": "2", "question": f"{MARKUP} again"})[-1]
    cli("record", "p", file([{"question_id": "2", "model_id": MARKUP, "answer": MARKUP}]))
    cli("difficulty", "p", "--models", MARKUP, "--keep", 1)
    load(f"{MARKUP} once more", f"{MARKUP} at last")
    server.add(cli, "m")
    server.script = lambda call: says(MARKUP) if "more" in call.prompt else fails(400, MARKUP)
    cli("draft", "p", "--model", "m")
    server.script = lambda call: says(opinion(MARKUP, clear=False))
    cli("screen", "p", "--model", "m", "--ignore", "clear")
    cli("prompt", "set", "p", "judge.en", file(MARKUP + "{{ question }}{{ answer }}"))
    cli("route", "p")
    cli("ingest", "p", file(f'{{"question": "x"}}\n{MARKUP}\n', MARKUP))
    cli("set", "create", "p", MARKUP)
    cli("set", "approve", "p", MARKUP, "--as", "cora")
    cli("release", "p", "1.0", "--set", MARKUP)
    cli("adopt", "p", "2.0", file([{**row, "id": MARKUP, "question": f"{MARKUP} adopted"}], MARKUP))
    cli("erratum", "add", "p", "2.0", MARKUP, MARKUP)
    cli("set", "comment", "p", MARKUP, MARKUP, "--as", "cora")
    cli("dedup", "p", "--fast", "--against", file([row], MARKUP))
    cli("topic", "find", "p")
    task = cora.next()["id"]
    with file([row], MARKUP).open("rb") as log:
        preview = cora.pages.post("/p/p/ingest/", {"uploads": log})
    finding = project.findings.create(
        query=query, revision=query.current, name="truncated", words=MARKUP
    )
    cli("policy", "p", "--guidelines", file(f"**{MARKUP}**"))
    cli("audit", "p")
    cli("query", "comment", "p", query.pk, MARKUP)
    cli("query", "add", "p", "--question", f"{MARKUP} anew", "--as", "cora")
    sent = file([{"question_id": 1, "model_id": f"{MARKUP} 2", "answer": MARKUP}])
    cli("submission", "add", "p", "1.0", sent)
    cli("rate", "sample", "p", "1.0")
    rated = cli("rate", "next", "p", "--as", "cora", "--json").json["id"]
    cli("rate", "score", "p", rated, 1, "--comment", MARKUP, "--as", "cora")
    ids = {
        **dict.fromkeys(["rate", "rating-tasks"], rated),
        "submissions": project.submissions.get().pk,
        "runs": project.submissions.get().run_id,
        "drafts": 1,
        "snapshots": query.snapshots.create(url=MARKUP, text=MARKUP).pk,
        "invitations": cli("member", "invite", "p", "--note", MARKUP, "--json").json["id"],
        **dict.fromkeys(["queries", "clusters"], query.pk),
        "topics": project.topics.first().pk,
        "taxonomy": project.categories.create(name=MARKUP, description=MARKUP).pk,
        "pairs": project.pairs.get_or_create(query=other, match=query, defaults={"score": 1})[0].pk,
        "findings": finding.pk,
        "jobs": project.jobs.first().pk,
        "sets": project.sets.get().pk,
        "members": project.memberships.first().pk,
        **dict.fromkeys(["ingest", "sources"], project.sources.first().pk),
        **dict.fromkeys(["tasks", "write", "verify", "adjudicate"], task),
    }
    names = {
        "<str:slug>": "p",
        "<str:token>": preview.url.split("/")[-2],
        "<str:version>": "1.0",
        "<str:new>": "2.0",
        "<str:name>": "ann",
        "<str:prompt>": "judge.en",
        "<int:query>": query.pk,
        "<int:number>": 1,
    }
    found = []
    for route in routes():
        if "slug" in route or (
            "<int:id>" in route and "tokens" not in route and "suite" not in route
        ):
            path = re.sub(r"([\w-]+)/<int:id>", lambda match: f"{match[1]}/{ids[match[1]]}", route)
            found.append(re.sub("<.*?>", lambda match: str(names[match[0]]), path))
    assert len(found) > 60
    return found


def statuses(person, path):
    client = person.client if path.startswith("/api/") else person.pages
    return {getattr(client, method)(path).status_code for method in METHODS} - {405}


def test_a_non_member_cannot_tell_that_a_project_exists(paths, outsider):
    assert {path for path in paths if statuses(outsider, path) != {404}} == set()
    assert outsider.get("projects/")["results"] == []
    missing = outsider.get("projects/q/", 404)["detail"]
    assert outsider.get("projects/p/", 404)["detail"] == missing.replace("“q”", "“p”")


def test_an_annotator_is_kept_from_a_curators_routes(paths, ben):
    guarded = [path for path in paths if not FOR_ANNOTATORS.fullmatch(path)]
    assert {path for path in guarded if statuses(ben, path) != {403}} == set()


def test_everything_but_the_way_in_needs_a_login(paths, client):
    others = [route for route in routes() if "<" not in route]
    public = {"/healthz", "/login/", "/language/", "/api/v1/schema/", "/api/v1/docs/"}
    for path in {*paths, *others} - public:
        response = client.get(path)
        assert response.status_code == 401 or response.url.startswith("/login/"), path
    assert client.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_page_renders_and_users_text_stays_text(paths, cora, language):
    shown = 0
    for path in paths:
        response = cora.pages.get(path, headers={"Accept-Language": language})
        response.close()
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            assert "<img src=x" not in response.text, path
            assert 'href="javascript' not in response.text, path
            shown += "&lt;img src=x" in response.text
    assert shown > 12


def test_lists_cost_the_same_however_long_they_are(load, cli, cora, project):
    lists = [
        f"/p/p/{name}/" for name in ("queries", "route", "ingest", "audit", "jobs", "classify")
    ]
    lists += [f"/p/p/{name}/" for name in ("dedup", "dedup/clusters", "classify/teach")]
    lists += [f"/p/p/{name}/" for name in ("tasks", "checks", "progress", "members", "questions")]
    lists += ["/p/p/write/", "/p/p/verify/", "/api/v1/projects/p/findings/"]
    lists += [f"/api/v1/projects/p/{name}/" for name in ("queries", "tasks", "audit-trail", "jobs")]

    def costs(*numbers):
        evidences = [{"url": "a title", "quote": "Words."}]
        load(*(item(n + more, evidences=evidences) for n in numbers for more in (0, 10, 20)))
        cli("route", "p")
        cli("audit", "p")
        for number in numbers:
            person = Person(f"a{number}", project)
            person.post(f"tasks/{person.next()['id']}/skip/", 204, reason="No.")
            cora.submit(cora.next(kind="verify"), verdict="accept")
            cora.post("projects/p/questions/", 201, question=f"Why {number}?")
            cora.post("projects/p/invitations/", 201)
        counts = {}
        for path in lists:
            with CaptureQueriesContext(connection) as statements:
                assert cora.pages.get(path).status_code == 200
            counts[path] = len(statements)
        return counts

    assert costs(1) == costs(2, 3, 4)


def test_the_openapi_schema_is_valid_and_complete(client, tmp_path, db):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    described = client.get("/api/v1/schema/?format=json").json()["paths"]
    api = {re.sub(r"<\w+:(\w+)>", r"{\1}", path) for path in routes() if path.startswith("/api/")}
    assert api - set(described) == {"/api/v1/schema/", "/api/v1/docs/"}
