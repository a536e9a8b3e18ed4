"""What cannot be undone asks first, and an address that leads nowhere says where to go."""

import re
from html import unescape

from benchwright.models import AuditEvent
from tests.support import finish_jobs, item


def link_in(page, ending):
    return unescape(re.search(rf'href="([^"]*/{ending}/)"', page)[1])


def test_what_cannot_be_undone_asks_first(adopt, load, cli, file, server, ann, ben, root):
    adopt("1.0", item(2))
    cli("record", "p", file([{"question_id": "q2", "model_id": "x", "answer": "4"}]))
    cli("rate", "sample", "p", "1.0")
    server.add(cli, "m")
    cli("member", "invite", "p")
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    load("Why is the sky blue?")
    cli("route", "p")
    root.put(f"tasks/{root.next()['id']}/draft/", content={"reference": "Hm."}, version=0)
    for path, ending in [
        ("/p/p/write/", "discard"),
        ("/p/p/members/", "remove"),
        ("/p/p/members/", "revoke"),
        ("/p/p/rate/sample/", "close"),
        ("/models/m/", "remove"),
        ("/suites/s/edit/", "remove"),
        ("/suites/s/edit/", "delete"),
        ("/users/", "disable"),
        ("/account/", "revoke"),
    ]:
        link = link_in(root.page(path), ending)
        events = AuditEvent.objects.count()
        assert f'href="{path}">Cancel' in root.page(link)
        assert AuditEvent.objects.count() == events
        assert link in root.page(path)
        root.page(link, {})
        assert link not in root.pages.get(path).text
    root.page(link_in(root.page("/users/"), "reset"))
    ben.get("me/")


def test_a_missing_page_leads_on_but_tells_a_non_member_nothing(project, ann, outsider):
    gone = ann.pages.get("/p/p/write/99/", headers={"Referer": "http://testserver/p/p/write/"})
    assert gone.status_code == 404
    assert 'href="http://testserver/p/p/write/">Back' in gone.text
    assert 'href="/p/p/">See what comes next' in gone.text
    assert 'href="/p/p/"' not in outsider.page("/p/p/write/99/", status=404)


def test_back_after_an_import_leads_to_the_imports(project, cora, file):
    with file(["Why is the sky blue?"]).open("rb") as log:
        preview = cora.pages.post("/p/p/ingest/", {"uploads": log}).url
    cora.page(preview, {"import": ""})
    finish_jobs()
    for form in (None, {"import": ""}):
        assert "That upload was imported" in cora.page(preview, form)
    assert project.queries.count() == 1


def test_a_withdrawn_versions_download_leads_back_to_its_form(adopt, cli, cora):
    adopt("1.0", item(2))
    cli("withdraw", "p", "1.0")
    for path in ("download/?format=csv", "?format=csv&try="):
        page = cora.page(f"/p/p/releases/1.0/{path}")
        assert "is exported only if you ask" in page
        assert '"csv" selected' in page
        assert "Export it though it is withdrawn" in page
