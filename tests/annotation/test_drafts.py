from datetime import timedelta

from django.utils import timezone

from annotation.models import Task


def save(person, task, text, version, status=200, **more):
    path = f"tasks/{task['id']}/draft/"
    return person.put(path, status, content={"reference": text}, version=version, **more)


def test_a_stale_save_returns_the_other_text_and_overwrites_nothing(query, ann):
    task = ann.next()
    assert save(ann, task, "One.", 0, client="a")["version"] == 1
    refusal = save(ann, task, "Two.", 0, 409, client="b")
    assert (refusal["content"], refusal["version"]) == ({"reference": "One."}, 1)
    # The first tab's reply was lost, so it is behind only itself.
    save(ann, task, "One more.", 0, client="a")
    assert ann.get(f"tasks/{task['id']}/draft/")["content"] == {"reference": "One more."}
    ann.put(f"tasks/{task['id']}/draft/", 400, content={"referense": "Lost?"}, version=2)


def test_typing_renews_the_lease(query, ann):
    task, soon = ann.next(), timezone.now() + timedelta(minutes=1)
    Task.objects.update(lease_ends_at=soon)
    save(ann, task, "One.", 0)
    assert Task.objects.get().lease_ends_at > soon + timedelta(minutes=20)


def test_a_draft_outlives_its_lease_and_is_nobody_elses(query, ann, ben):
    task = ann.next()
    save(ann, task, "Half a thought", 0)
    Task.objects.update(lease_ends_at=timezone.now())
    assert "Half a thought" not in ben.page(f"/p/p/write/{ben.next()['id']}/")
    assert not save(ann, task, "Half a thought, and more", 1)["held"]
    assert "Half a thought, and more" in ann.page("/p/p/write/")
    ben.post(f"tasks/{task['id']}/skip/", 204)
    assert "Half a thought, and more</textarea>" in ann.page(f"/p/p/write/{ann.next()['id']}/")


def test_a_draft_undoes_no_correction_made_since(query, cli, ann, ben):
    task = ann.next()
    content = {"reference": "Mine.", "question": "Why is the sky blue?"}
    ann.put(f"tasks/{task['id']}/draft/", content=content, version=0)
    cli("query", "edit", "p", query.pk, "--question", "Why is the sea blue?")
    saved = ann.put(f"tasks/{task['id']}/draft/", content=content, version=1)
    assert saved["changed"]["question"] == "Why is the sea blue?"
    assert ben.next() is None
    page = ann.page(f"/p/p/write/{ann.next()['id']}/")
    assert "Mine.</textarea>" in page
    assert "sea blue?</textarea>" in page


def test_a_submission_ends_the_draft_and_a_late_save_is_told(query, ann):
    task = ann.next()
    save(ann, task, "Early.", 0)
    ann.submit(task, reference="Final.")
    assert save(ann, task, "Late.", 1, 409)["content"]["reference"] == "Final."
    assert not query.autosaves.exists()


def test_a_refused_submission_keeps_the_draft(query, cli, ann):
    cli("policy", "p", "--blocking", "broken-tex")
    task = ann.next()
    save(ann, task, r"$\frac{1$", 0)
    ann.submit(task, 400, reference=r"$\frac{1$")
    assert query.autosaves.exists()
    ann.call("delete", f"tasks/{task['id']}/draft/", 204)
    assert not query.autosaves.exists()


def test_saving_a_draft_reads_nobody_elses_reference(query, ann, ben):
    ann.submit(task := ann.next(), reference="Scattering.")
    assert save(ben, task, "", 0)["changed"] is None
    ben.put(f"tasks/{task['id']}/draft/", 400, content={"dismiss": {"\ud800": "x"}}, version=1)


def test_a_comment_outlasts_a_change_to_answering_first(query, cli, ann, ben):
    ann.submit(ann.next(), reference="Oceans reflect.")
    path = f"/p/p/verify/{ben.next()['id']}/"
    cli("policy", "p", "--answer-first")
    typed = {"comment": "Name the effect.", "dismiss-broken-tex": "It is money."}
    page = ben.page(path, {"verdict": "revise", **typed})
    assert "Oceans reflect." not in page
    assert 'name="answer"' in page
    assert all(f'value="{text}"' in page for text in typed.values())
    page = ben.page(path, {"answer": "Scattering.", **typed})
    assert "Oceans reflect." in page
    assert "Name the effect.</textarea>" in page
