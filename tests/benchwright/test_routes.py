"""Every route, walked as each kind of visitor, so that a new one cannot forget its guard."""

import copy
import io
import itertools
import re
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from annotation.library.actions import add_documents
from benchwright.access import COMMAND_LINE
from curation.sources.uploads import Upload
from tests.contract import schema
from tests.model_server import fails, opinion, says
from tests.support import Person, item

MARKUP = '<img src=x onerror="alert(1)">'
NO_PAGES = "/api/v1/(?!docs)|/backup/"
RULES = Path(__file__).with_name("routes.txt")
# Who is let in under each rule. For a project's routes, a non-member is told that there is none.
RANKS = ["anonymous", "outsider", "viewer", "annotator", "curator", "administrator"]
LOWEST = {"anyone": 0, "account": 1, "viewer": 2, "member": 3, "curator": 4, "admin": 5}


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def tasks_of_each_kind(project, load, cli, ann, cora):
    """Their ids. The curator holds them all."""
    load(*({"question": f"{MARKUP} number {n}", "reference": MARKUP} for n in range(3)))
    cli("route", "p", "--unscored")
    ann.submit(ann.next(kind="verify"), verdict="reject", comment=MARKUP)
    return {kind: cora.next(kind=kind)["id"] for kind in ("adjudicate", "verify", "write")}


@pytest.fixture
def paths(project, verified, load, cli, ann, cora, file, server):
    """A path for each route, in a project with one of everything and markup in all its text."""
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
    tasks = tasks_of_each_kind(project, load, cli, ann, cora)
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
    cli("suite", "create", "s", "--name", MARKUP)
    part = cli("suite", "add", "s", MARKUP, "p", "1.0", "--json").json["id"]
    cli("suite", "freeze", "s", "1")
    invited = cli("user", "add", "newcomer", "--json").json["invite_url"]
    link = cli("member", "invite", "p", "--note", MARKUP, "--json").json
    add_documents(COMMAND_LINE, project, [Upload(f"{MARKUP}.txt", io.BytesIO(MARKUP.encode()))])
    document = project.documents.get()
    project.controls.create(query=query, revision=query.current, flawed=True, note=MARKUP)
    ids = {
        "parts": part,
        "tokens": cora.user.tokens.get().pk,
        **dict.fromkeys(["rate", "rating-tasks"], rated),
        "submissions": project.submissions.get().pk,
        "runs": project.submissions.get().run_id,
        "autosaves": 1,
        **dict.fromkeys(["library", "documents"], document.pk),
        "snapshots": query.snapshots.create(url=MARKUP, text=MARKUP).pk,
        "invitations": link["id"],
        **dict.fromkeys(["queries", "clusters"], query.pk),
        "topics": project.topics.first().pk,
        "taxonomy": project.categories.create(name=MARKUP, description=MARKUP).pk,
        "pairs": project.pairs.get_or_create(query=other, match=query, defaults={"score": 1})[0].pk,
        "findings": finding.pk,
        "jobs": project.jobs.first().pk,
        "sets": project.sets.get().pk,
        "members": project.memberships.first().pk,
        **dict.fromkeys(["ingest", "sources"], project.sources.first().pk),
        **tasks,
        "tasks": tasks["write"],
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
        "<int:account>": ann.user.pk,
        "<str:suite>": "s",
        "<str:edition>": "1",
        "<path:name>": "m",
        "<str:secret>": invited.split("/")[-2],
    }
    found = {}
    for route in routes():
        path = re.sub(r"([\w-]+)/<int:id>", lambda match: f"{match[1]}/{ids[match[1]]}", route)
        found[route] = re.sub("<.*?>", lambda match: str(names[match[0]]), path)
    found["/join/<str:secret>/"] = urlsplit(link["url"]).path
    return found


def rules():
    """By route and method."""
    found = {}
    for line in RULES.read_text().splitlines():
        if line and not line.startswith("#"):
            rule, route, *others = line.split()
            found[route] = dict.fromkeys(methods_of(route), rule)
            found[route].update(other.lower().split("=") for other in others)
    return found


def methods_of(route):
    return (
        ["get", "post", "put", "patch", "delete"] if route.startswith("/api/") else ["get", "post"]
    )


def status_of(person, method, path):
    """What it changes is undone. Being sent to sign in counts as 401."""
    client = Client(raise_request_exception=True)
    if person and path.startswith("/api/"):
        client = person.client
    elif person:
        client.cookies = copy.deepcopy(person.pages.cookies)
    # A backup opens a transaction of its own, and changes nothing.
    undone = not path.endswith("/backup/")
    with transaction.atomic() if undone else nullcontext():
        response = getattr(client, method)(path)
        if response.streaming:
            response.getvalue()
        if undone:
            transaction.set_rollback(True)
    return 401 if response.get("Location", "").startswith("/login/?next") else response.status_code


def test_every_route_keeps_to_its_stated_rule(paths, outsider, vera, ben, cora, root, monkeypatch):
    monkeypatch.setattr(connection, "forget_deleted", lambda: True)
    stated = rules()
    assert set(paths) == set(stated), "State the rule of each route in routes.txt."
    wrong = []
    for route, path in paths.items():
        view = getattr(resolve(path).func, "cls", None)
        for method, rule in stated[route].items():
            if view and not hasattr(view, method):
                continue
            seen = [status_of(p, method, path) for p in (None, outsider, vera, ben, cora, root)]
            hidden = "<str:slug>" in route or "<str:suite>" in route or "<int:id>" in route
            for rank, status in enumerate(seen):
                if rank >= LOWEST[rule]:
                    fine = status not in (401, 403) and status < 500
                else:
                    fine = status in ([401, 404 if hidden else 403, 403, 403, 403][rank], 405)
                if not fine:
                    wrong.append(f"{method} {route}: {status} for {RANKS[rank]}")
            # Or a path that leads nowhere would pass for a guarded one.
            if (
                rule == "curator"
                and seen[LOWEST["curator"]] == 404
                and not re.search("drafts|original|adjudicate", route)
            ):
                wrong.append(f"{method} {route}: nothing there")
    assert not wrong, "\n".join(wrong)


def test_a_non_member_cannot_tell_that_a_project_exists(project, outsider):
    assert outsider.get("projects/")["results"] == []
    missing = outsider.get("projects/q/", 404)["detail"]
    assert outsider.get("projects/p/", 404)["detail"] == missing.replace("“q”", "“p”")


def test_every_page_renders_and_users_text_stays_text(paths, cora, root):
    pages = {route: path for route, path in paths.items() if not re.match(NO_PAGES, route)}
    shown = 0
    for route, language in itertools.product(pages, ["en", "zh-hans"]):
        headers = {"Accept-Language": language}
        person = cora if route.startswith("/p/") else root
        response = person.pages.get(pages[route], headers=headers, follow=True)
        response.close()
        # 405 is the answer of an address that only takes a form.
        assert response.status_code in (200, 405), route
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            assert "<img src=x" not in response.text, route
            assert 'href="javascript' not in response.text, route
            assert "unsafe" not in response["Content-Security-Policy"] or "/docs/" in route
            shown += "&lt;img src=x" in response.text
    assert shown > 50


def test_a_parameter_that_had_no_effect_is_named_in_a_header(load, root):
    def ignored(path, query):
        response = root.client.get(path, query)
        assert response.status_code == 200, path
        return response.get("X-Ignored-Parameters")

    load("Why?", "How?")
    queries = "/api/v1/projects/p/queries/"
    assert ignored(queries, {"q": "Why", "page_size": 1, "format": "json"}) is None
    assert (
        ignored(queries, {"q": "Why", "stgae": "new", "类,\r\n": ""}) == "stgae, %E7%B1%BB%2C%0D%0A"
    )
    assert root.get("projects/p/queries/?q=Why&stgae=new")["count"] == 1
    assert ignored(queries, {"a": 1, "b" * 5000: 1}) == "a, *"
    walked = 0
    for route, operations in schema().raw_schema["paths"].items():
        path = route.replace("{slug}", "p")
        if (
            "get" in operations
            and "{" not in path
            and not re.search("agreement|data|status|trend", path)
        ):
            assert "X-Ignored-Parameters" in operations["get"]["responses"]["200"]["headers"]
            described = operations["get"].get("parameters", [])
            query = {each["name"]: "" for each in described if each["in"] == "query"}
            assert ignored(path, {**query, "colour": "red"}) == "colour", path
            walked += 1
    assert walked > 30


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
