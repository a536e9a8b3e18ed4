from datetime import timedelta

from django.utils import timezone

from curation.models import Drop

FEEDBACK = "projects/p/tasks/feedback/"
NONE = {"sent_back": [], "dropped": []}


def test_what_was_sent_back_is_shown_unsigned_and_offered_first(load, cli, cora, ann, ben):
    load("Why is the sky blue?", "Why is grass green?")
    cli("route", "p")
    cli("policy", "p", "--verifiers", 2)
    ann.submit(ann.next(), reference="Oceans.")
    begun = ann.next()
    ben.submit(ben.next(kind="verify"), verdict="revise", comment="Name the effect.")
    # The second verifier is yet to give a verdict.
    assert ann.get(FEEDBACK) == cora.get(FEEDBACK) == NONE
    cora.submit(cora.next(kind="verify"), verdict="revise", comment="Cite it.")
    (sent_back,) = ann.get(FEEDBACK)["sent_back"]
    assert sent_back["comments"] == ["Name the effect.", "Cite it."]
    assert cli("work", "feedback", "p", "--as", "ann", "--json").json == ann.get(FEEDBACK)
    page = ann.page("/p/p/")
    assert page.index("Name the effect.") < page.index("Next step")
    assert not {"ben", "cora"} & set(page.replace("<", " ").replace(">", " ").split())
    assert "Name the effect." not in ben.page("/p/p/")
    assert "Oceans.</textarea>" in ann.page("/p/p/write/", {"task": sent_back["task"]})
    # Nobody gets another's task by naming it.
    assert "Nothing here for you now" in ben.page("/p/p/write/", {"task": begun["id"]})


def test_the_author_of_a_dropped_reference_sees_why(query, cli, cora, ann, ben, root):
    cora.submit(cora.next(), reference="Oceans.")
    ben.submit(ben.next(), verdict="reject", comment="It is scattering.")
    assert cora.get(FEEDBACK) == NONE
    root.submit(root.next(), verdict="reject", comment="Too well known.")
    for page in (cora.page("/p/p/"), cli("work", "feedback", "p", "--as", "cora").out):
        assert "Too well known." in page
        assert "It is scattering." in page
    assert cora.get(FEEDBACK)["dropped"][0]["reason"] == "manual"
    assert ann.get(FEEDBACK) == ben.get(FEEDBACK) == NONE
    Drop.objects.update(created_at=timezone.now() - timedelta(days=15))
    assert "Too well known." not in cora.page("/p/p/")
    assert "Too well known." in cora.page("/p/p/write/")
    cora.page(f"/p/p/queries/{query.pk}/restore/", {})
    assert cora.get(FEEDBACK) == NONE
