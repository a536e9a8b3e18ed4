import json
import logging
import sys
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from benchwright.logs import Formatter
from benchwright.models import SignInAttempt

PASSWORD = "plum-orchard-91"


def sign_in(password, address="127.0.0.1", name="ann"):
    form = {"username": name, "password": password}
    return Client(REMOTE_ADDR=address).post("/login/", form)


def give_password(person):
    person.user.set_password(PASSWORD)
    person.user.save()
    person.pages.force_login(person.user)


def test_guessing_is_throttled_and_the_owner_still_gets_in_from_elsewhere(ann):
    give_password(ann)
    assert [sign_in("wrong").status_code for _guess in range(6)] == [200] * 5 + [429]
    refused = sign_in(PASSWORD)
    assert (refused.status_code, int(refused["Retry-After"]) > 800) == (429, True)
    assert "Too many" in refused.text
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert sign_in(PASSWORD).status_code == 302
    for _guess in range(6):
        sign_in("wrong")
    assert sign_in(PASSWORD, "127.0.0.2").status_code == 302
    assert sign_in("wrong").status_code == 429


def test_guessing_from_many_addresses_or_at_no_account_is_throttled_alike(ann):
    for name in ("ann", "nobody"):
        seen = [sign_in("wrong", f"127.0.1.{n}", name).status_code for n in range(26)]
        assert seen == [200] * 25 + [429]


def test_a_reset_ends_password_sessions_and_tokens_and_gives_one_link(ann, root, cli):
    give_password(ann)
    link = root.post("users/ann/reset/")["invite_url"]
    assert sign_in(PASSWORD).status_code == 200
    assert ann.pages.get("/").status_code == 302
    ann.get("me/", 401)
    form = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert [Client().post(link, form).status_code for _use in range(2)] == [302, 404]
    assert sign_in(PASSWORD).status_code == 302
    assert "/invitations/" in root.page(f"/users/{ann.user.pk}/reset/", {})
    assert "/invitations/" in cli("user", "reset", "ann", "--json").json["invite_url"]


def test_a_session_alone_changes_nothing(cora):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(cora.user)
    for path in ("/p/p/route/", "/api/v1/projects/p/route/"):
        assert forged.post(path).status_code == 403


def test_text_that_no_database_holds_is_refused(cora):
    for path in ("projects/p%00/", "projects/p/queries/?q=%00"):
        assert "NUL" in cora.get(path, 400)["detail"]


def test_logs_hold_places_and_never_words(rf):
    try:
        raise ValueError(PASSWORD)
    except ValueError:
        error = sys.exc_info()
    for message, arguments in (("Failed: %s", (PASSWORD,)), (f"Failed: {PASSWORD}", ())):
        record = logging.LogRecord("django.request", 40, "x.py", 1, message, arguments, error)
        record.request = rf.get(f"/invitations/{PASSWORD}/?q={PASSWORD}")
        line = Formatter().format(record)
        assert PASSWORD not in line
        assert json.loads(line)["error"] == "ValueError"
        assert "test_security.py" in json.loads(line)["trace"][0]


def test_the_status_page_names_what_is_wrong(root, cli, tmp_path):
    cli(
        "model",
        "add",
        "m",
        "--url",
        "http://127.0.0.1:1/v1",
        "--remote-name",
        "m",
        "--key-env",
        "NO_KEY",
    )
    (tmp_path / "gone").mkdir()
    cli("model", "add", "l", "--local", tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    page = root.page("/status/")
    assert all(words in page for words in ("No worker takes", "NO_KEY", "gone is missing"))
    assert root.get("status/")["ok"] is False
