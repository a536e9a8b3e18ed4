from importlib import import_module

from django.db.migrations.loader import MigrationLoader

from exports.models import Release
from tests.exports.support import release
from tests.support import item

EVIDENCES = [{"url": "https://example.org/", "quote": "Three times three is nine."}]


def statuses(cli):
    errata = cli("erratum", "list", "p", "--json").json["errata"]
    return {
        each["question_id"]: (each["mended_in"], each["changed_in"], each["stage"])
        for each in errata
    }


def on_card(version):
    return Release.objects.get(version=version).record["changes"]["kinds"]["errata"]["ids"]


def test_alignbenchs_new_evidence_mends_nothing(project, cli, cora, ann, data):
    cli("adopt", "p", "1.0", data / "alignbench/v1.0.jsonl")
    cli("erratum", "add", "p", "1.0", 2, "It names no season.")
    cli("adopt", "p", "1.1", data / "alignbench/v1.1.jsonl")
    assert statuses(cli) == {2: (None, None, "write")}
    assert "Mended in" not in cora.page("/p/p/errata/")
    assert "Errata mended" not in cora.get("projects/p/releases/1.1/card/")["markdown"]
    above = ann.page(f"/p/p/write/{ann.next()['id']}/").partition('id="editor"')[0]
    assert "It names no season." in above


def test_a_files_change_is_a_fix_once_people_have_verified_it(adopt, cli, cora, ann, ben):
    adopt("1", item(2, reference="5"), item(3, reference="6"), item(4))
    for name in ("q2", "q3", "q4"):
        cli("erratum", "add", "p", "1", name, "Wrong.")
    adopt("2", item(2), item(3, reference="6", category="Sums", evidences=EVIDENCES))
    assert statuses(cli) == {
        "q2": (None, "2", "write"),
        "q3": (None, None, "write"),
        "q4": (None, None, "write"),
    }
    assert "Changed in 2, to a text that is not verified" in cora.page("/p/p/errata/")
    assert "the change in 2 is not verified" in cli("erratum", "list", "p").out
    assert on_card("2") == []

    references = {item(n)["question"]: text for n, text in ((2, "4"), (3, "9"), (4, "16"))}
    while task := ann.next(kind="write"):
        ann.submit(task, reference=references[task["question"]])
        ben.submit(ben.next(kind="verify"), verdict="accept")
    assert statuses(cli) == {
        "q2": ("2", None, "verified"),
        "q3": (None, None, "verified"),
        "q4": (None, None, "verified"),
    }

    # A file that has the faults again opens their tasks again.
    adopt("3", item(2, reference="5", category="Sums"), item(3, reference="6", category="Squares"))
    assert statuses(cli)["q2"] == ("2", None, "write")
    assert statuses(cli)["q3"] == (None, None, "write")


def test_a_sets_release_mends_only_what_is_rewritten_and_verified(
    adopt, project, cli, cora, ann, ben
):
    adopt("1", *(item(n, reference="None, really") for n in range(2, 7)))
    queries = {query.source_id: query.pk for query in project.queries.all()}
    fixes = {"q2": "4", "q3": "None，really", "q4": "16", "q5": "25"}
    for name, reference in fixes.items():
        if name == "q5":
            cli("policy", "p", "--verifiers", 2)
        cli("erratum", "add", "p", "1", name, "Wrong.")
        ann.submit(ann.next(kind="write"), reference=reference)
        ben.submit(ben.next(kind="verify"), verdict="accept")
    cli("erratum", "add", "p", "1", "q6", "Wrong.")
    cli("query", "edit", "p", queries["q6"], "--reference", "36")
    cli("set", "create", "p", "s", "--from-release")
    cli("set", "remove", "p", "s", queries["q4"])
    cli("set", "waive", "p", "s", "unverified", "--reason", "No time.", "--as", "cora")
    release(cli, "2")
    assert statuses(cli) == {
        "q2": ("2", None, "verified"),
        "q3": (None, None, "verified"),
        "q4": (None, None, "verified"),
        "q5": (None, "2", "verify"),
        "q6": (None, "2", "verify"),
    }
    assert on_card("2") == ["q2"]

    # A card as 0.1.0 wrote it is corrected, and nothing else of its release changes.
    stored = Release.objects.values().get(version="2")
    old = Release.objects.get(version="2")
    old.record["changes"]["kinds"]["errata"] = {"count": 3, "ids": ["q2", "q5", "q6"]}
    old.save()
    name = "0004_mended_errata_in_cards"
    apps = MigrationLoader(None).project_state(("exports", name)).apps
    import_module(f"exports.migrations.{name}").count_mended_errata(apps, None)
    assert Release.objects.values().get(version="2") == stored

    for name in ("q2", "q5"):
        cli("query", "edit", "p", queries[name], "--reference", "Something else")
    assert [statuses(cli)[name][0] for name in ("q2", "q5")] == ["2", None]
    cli("withdraw", "p", "2")
    assert statuses(cli)["q2"][0] is None
