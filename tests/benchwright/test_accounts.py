import re
from datetime import timedelta
from urllib.parse import urlsplit

from django.utils import timezone

from benchwright.models import Invitation, User
from tests.support import on_disk

PASSWORD = {"new_password1": "plum-orchard-91", "new_password2": "plum-orchard-91"}


def test_a_new_account_has_no_password_and_its_secrets_are_not_stored(cli, project):
    added = cli("user", "add", "ann", "--project", "p", "--json").json
    assert not User.objects.get().has_usable_password()
    assert on_disk("ann")
    assert not on_disk(added["token"])
    assert not on_disk(added["invite_url"].split("/")[-2])


def test_an_invitation_sets_the_password_once(cli, client):
    path = urlsplit(cli("user", "add", "ann", "--json").json["invite_url"]).path
    assert "too short" in client.post(path, dict.fromkeys(PASSWORD, "a")).text
    assert "not a member of any project" in client.post(path, PASSWORD, follow=True).text
    assert User.objects.get().check_password("plum-orchard-91")
    assert client.post(path, PASSWORD).status_code == 404


def test_an_invitation_expires(cli, client):
    path = urlsplit(cli("user", "add", "ann", "--json").json["invite_url"]).path
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(path).status_code == 404


def test_a_known_name_gains_a_role_and_loses_none(cli, project):
    for role in ("annotator", "curator", "annotator"):
        cli("user", "add", "ann", "--project", "p", "--role", role)
    assert [membership.role for membership in project.memberships.all()] == ["curator"]


def test_bad_calls_add_no_account(cli):
    assert "no project" in cli("user", "add", "ann", "--project", "nope", status=1).err
    assert "user name" in cli("user", "add", "a b", status=1).err
    cli("user", "add", "ann", "--role", "curator", status=2)
    assert not User.objects.exists()


def test_a_revoked_token_stops_working(ann, ben):
    (token,) = ann.get("tokens/")["results"]
    ben.call("delete", f"tokens/{token['id']}/", 404)
    ann.page(f"/account/tokens/{token['id']}/revoke/", {})
    ann.get("me/", 401)


def test_a_token_made_on_the_page_works(ann, client):
    (token,) = re.findall(r"bw_[\w-]+", ann.page("/account/", {"new_token": ""}))
    me = client.get("/api/v1/me/", headers={"Authorization": f"Token {token}"})
    assert me.json()["name"] == "ann"


def test_only_an_administrator_manages_accounts_models_and_projects(cora, root):
    for path, body in [
        ("users/", {"name": "eve", "admin": True}),
        ("models/", {"name": "m", "local": "a/b"}),
        ("projects/", {"slug": "q"}),
    ]:
        cora.post(path, 403, **body)
        root.post(path, 201, **body)
    cora.page("/users/", status=403)
    cora.page("/models/", status=403)


def test_a_curator_adds_and_removes_members(cora, outsider):
    cora.page("/p/p/members/", {"name": "olga", "role": "annotator"})
    assert outsider.get("projects/p/")["slug"] == "p"
    cora.call("delete", "projects/p/members/olga/", 204)
    outsider.get("projects/p/", 404)


def test_the_audit_trail_names_the_door_and_holds_no_text(load, cli, cora):
    (query,) = load("a secret question")
    cora.post(f"queries/{query.pk}/drop/", note="a secret note")
    cora.page(f"/p/p/queries/{query.pk}/restore/", {})
    events = cora.get("projects/p/audit-trail/")["results"]
    seen = {(event["action"], event["user"], event["door"]) for event in events}
    assert seen >= {
        ("job.start", None, "command"),
        ("query.drop", "cora", "api"),
        ("query.restore", "cora", "page"),
    }
    assert "secret" not in str(events)


def test_a_disabled_account_has_no_way_in_until_it_is_added_again(ann, cli):
    cli("user", "disable", "ann")
    assert "Sign in" in ann.page("/p/p/")
    cli("user", "add", "ann")
    assert User.objects.get().is_active
    ann.get("me/", 401)
    assert "Sign in" in ann.page("/p/p/")


def test_names_that_differ_only_in_case_are_refused(ann, cli):
    assert "“ann”" in cli("user", "add", "Ann", status=1).err


def test_the_last_curator_cannot_leave(cora):
    cora.call("delete", "projects/p/members/cora/", 409)


def test_a_disabled_account_is_called_so_and_can_leave_a_project(ann, root, cli):
    cli("user", "disable", "ann")
    assert "is disabled" in cli("user", "reset", "ann", status=1).err
    assert "disabled" in cli("member", "list", "p").out
    assert cli("member", "remove", "p", "ann", "--json").json["members"] == []
    assert "No administrator" in cli("user", "disable", "root").err


def test_a_name_signs_in_in_any_case_and_shares_one_limit(cora, client):
    cora.user.set_password("plum-orchard-91")
    cora.user.save()

    def sign_in(name, password):
        return client.post("/login/", {"username": name, "password": password}).status_code

    assert sign_in("CORA", "plum-orchard-91") == 302
    for names in (["cora", "Cora", "CORA"], ["nobody", "Nobody", "NOBODY"]):
        assert [sign_in(name, "wrong") for name in names * 2] == [200] * 5 + [429]
