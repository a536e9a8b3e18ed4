import csv
import io
import json
import re

import pytest

from benchwright.models import Project, Role
from evaluation.models import Edition
from evaluation.suites.report import in_tiers, mean_of_parts
from tests.support import Person, item

MARKUP = '=<img src=x onerror="alert(1)">'


@pytest.fixture
def suite(squares, record, cli):
    record("r", top=[9, 9, 9, 9], api=[4, 5, 5, 4], web=[6, 5, 5, 6], gaps=[10, None, 10, None])
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")

    def show(*edition):
        report = cli("suite", "show", "s", *edition, "--json").json["report"]
        return {a["name"]: {row["model"]: row for row in a["models"]} for a in report["abilities"]}

    return show


def test_agentbenchs_published_scores_are_reproduced(suite, cli, data):
    table = data / "suites/agentbench-results.csv"
    assert cli("suite", "import", "s", "Agents", table).err == ""
    published = {
        row["model"]: float(row["OA"]) for row in csv.DictReader(io.StringIO(table.read_text()))
    }
    found = suite()
    assert len(published) == 6
    assert {m: found["Agents"][m]["overall"] for m in published} == pytest.approx(
        published, abs=0.02
    )
    assert found["Agents"]["top"]["overall"] is found["Sums"]["gpt-4"]["overall"] is None


def test_the_harness_writes_fractions_and_its_own_task_names(suite, cli, file):
    tasks = "os-std,dbbench-std,kg-std,cg-std,ltp-std,alfworld-std,webshop-std,m2w-std"
    table = f"Agent\\Task,{tasks}\na,.108,.13,.139,.12,.035,.13,.307,.116\nb,0.5,,,,,,,\n"
    assert "b has no overall" in cli("suite", "import", "s", "Agents", file(table, "s.csv")).err
    assert [suite()["Agents"][model]["overall"] for model in "ab"] == [1, None]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("model,OS\na,nan\n", "line 2: OS is not a number"),
        ("model,OS\na,101\n", "from 0 to 100"),
        ("model,OS\na,1\na,2\n", "twice"),
        ("model,x\na,1\n", "no score"),
        ("x,OS\na,1\n", "needs the column model"),
    ],
)
def test_a_bad_table_is_refused_whole(suite, cli, file, table, cause):
    assert cause in cli("suite", "import", "s", "A", file(table, "t.csv"), status=1).err
    assert list(suite()) == ["Sums"]


def test_the_better_way_counts_and_is_marked(suite, cli):
    cli("suite", "ways", "s", "m", "api,web,gaps")
    found = suite()["Sums"]
    assert {m: (r["overall"], r["tier"], r["best"]) for m, r in found.items()} == {
        "top": (9, 1, False),
        "m": (5.5, 2, True),
    }
    assert "already counts" in cli("suite", "ways", "s", "n", "web", status=1).err
    cli("suite", "ways", "s", "m")
    assert suite()["Sums"]["gaps"]["tier"] is None


def test_tiers_and_means_follow_the_intervals():
    def row(model, score):
        fields = {"interval": [score - 1, score + 1], "complete": True, "best_of": []}
        return {"model": model, "overall": score, **fields}

    tiers = in_tiers(row(*pair) for pair in zip("abcd", [9, 7.5, 6.5, 5], strict=True))
    assert [each["tier"] for each in tiers] == [1, 1, 2, 2]
    both = mean_of_parts("a", [row("a", 4), row("a", 6)])
    assert both["interval"] == pytest.approx([5 - 0.5**0.5, 5 + 0.5**0.5], abs=1e-4)
    assert mean_of_parts("a", [row("a", 4), None])["overall"] is None


def test_an_edition_stays_and_the_next_shows_the_change(suite, cli, record, adopt, tmp_path):
    def exported(name):
        cli("suite", "export", "s", "1", "--out", tmp_path / name)
        return (tmp_path / name).read_bytes()

    cli("suite", "freeze", "s", "1")
    before = exported("a.html"), exported("a.csv")
    record("r", top=[8, 8, 8, 8])
    cli("suite", "freeze", "s", "2")
    assert (exported("a.html"), exported("a.csv")) == before
    assert suite("2")["Sums"]["top"]["change"] == -1
    cli("suite", "export", "s", "2", "--out", tmp_path / "b.csv")
    assert '"-1.0"' in (tmp_path / "b.csv").read_text()
    assert "taken" in cli("suite", "freeze", "s", "2", status=1).err
    assert "stays" in cli("suite", "delete", "s", status=1).err

    adopt("2.0", item(2), item(3))
    cli("suite", "remove", "s", cli("suite", "show", "s", "--json").json["parts"][0]["id"])
    cli("suite", "add", "s", "Sums", "p", "2.0")
    assert cli("suite", "show", "s", "--json").json["report"]["abilities"][0]["basis_changed"]
    cli("withdraw", "p", "2.0")
    assert "withdrawn" in cli("suite", "freeze", "s", "3", status=1).err


def reported(cli, *edition):
    """The first ability, and its rows by model."""
    ability = cli("suite", "show", "s", *edition, "--json").json["report"]["abilities"][0]
    return ability, {row["model"]: row for row in ability["models"]}


def replace_part(cli, *release):
    cli("suite", "remove", "s", cli("suite", "show", "s", "--json").json["parts"][0]["id"])
    cli("suite", "add", "s", "Sums", *release)


def test_a_trial_has_no_tier_and_is_marked_everywhere(squares, models, cli, cora):
    cli("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "judge", "--sample", 2)
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    frozen = cli("suite", "freeze", "s", "1")
    assert "9.00? on 50%" in frozen.out
    assert "good (2/4), bad (2/4)" in frozen.err
    good = cora.get("suites/s/editions/1/")["report"]["abilities"][0]["models"][0]
    assert (good["tier"], good["complete"], good["coverage"]) == (None, False, 0.5)
    for path in ("/suites/s/editions/1/", "/suites/s/editions/1/download/"):
        assert "on 50% of the items" in cora.page(path)
        assert "tier 1" not in cora.page(path)
    table = cora.page("/suites/s/editions/1/download/?type=csv")
    first = next(csv.DictReader(io.StringIO(table)))
    assert (first["tier"], first["complete"], first["coverage"]) == ("", "False", "0.5")

    cli("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    ability, rows = reported(cli)
    assert (rows["good"]["tier"], rows["good"]["caveats"]) == (1, ["coverage"])
    assert not ability["basis_changed"]


def test_a_change_names_what_else_has_changed(squares, models, cli, cora, file, adopt):
    def next_edition(*options, version="1.0", judge="judge"):
        cli("suite", "freeze", "s", Edition.objects.count())
        cli("evaluate", "p", version, "--models", "good", "--judge", judge, *options)
        replace_part(cli, "p", version, "--judge", judge)
        return reported(cli)[1]["good"]["caveats"]

    cli("evaluate", "p", "1.0", "--models", "good")
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    assert next_edition() == ["judge"]
    shown = cli("suite", "show", "s")
    assert re.search(r"\([+-][\d.]+!\)", shown.out)
    assert "another judge" in shown.err
    assert "another judge" in cora.page("/suites/s/")
    assert next_edition() == []
    assert "!)" not in cli("suite", "show", "s").out
    assert next_edition("--temperature", 0.3) == ["model-settings"]
    cli("prompt", "set", "p", "judge.en", file("Rate {{ answer }} for {{ question }}", "j.txt"))
    assert next_edition("--temperature", 0.3) == ["prompt"]
    cli("model", "edit", "judge", "--temperature", 0.5)
    assert next_edition("--temperature", 0.3) == ["judge-settings"]
    adopt("2.0", item(2), item(3))
    assert next_edition("--temperature", 0.3, version="2.0") == ["release"]

    cli("suite", "add", "s", "Sums", "p", "1.0")
    ability, rows = reported(cli)
    assert (ability["caveats"], rows["good"]["change"]) == (["parts"], None)


def test_an_edition_of_the_first_version_stays_and_is_compared_with_care(squares, cli, cora, file):
    answers = [
        {"question_id": f"q{n}", "model_id": "m", "answer": text}
        for n, text in enumerate(["4", "9", "", ""], 2)
    ]
    cli("record", "p", file(answers))
    cli("evaluate", "p", "1.0", "--models", "m")
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    ability, rows = reported(cli)
    assert (rows["m"]["overall"], rows["m"]["overall_answered"], rows["m"]["failed"]) == (5, 10, 2)

    # As 0.1.0 froze it: the empty answers were in no mean, and nothing marked that.
    report = cli("suite", "freeze", "s", "1", "--json").json["report"]
    (ability,) = report["abilities"]
    for figures in (ability, *ability["models"], *ability["parts"][0]["models"]):
        for key in ("caveats", "coverage", "failed", "overall_answered"):
            figures.pop(key, None)
    ability["models"][0]["overall"] = 10
    ability["parts"][0]["models"][0].update(overall=10, scored=2, unscored=2)
    Edition.objects.update(content=json.dumps(report))
    old = cora.get("suites/s/editions/1/")
    assert old["report"] == report
    assert "does not mark: m (2/4)" in old["notes"][0]
    assert old["notes"][0] in cora.page("/suites/s/editions/1/")
    assert old["notes"][0] in cli("suite", "show", "s", "1").err
    assert "coverage" not in cora.page("/suites/s/editions/1/download/?type=csv")
    now = reported(cli)[1]["m"]
    assert (now["change"], now["caveats"]) == (-5, ["failures", "coverage"])


def test_a_submission_does_not_keep_the_curators_table_out(squares, models, cli, file):
    answers = [{"question_id": f"q{n}", "model_id": "sent", "answer": "4"} for n in range(2, 6)]
    cli("submission", "add", "p", "1.0", file(answers))
    cli("suite", "create", "s")
    cli("suite", "add", "s", "Sums", "p", "1.0")
    assert "submitted answers only" in cli("suite", "show", "s").err
    cli("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    assert list(reported(cli)[1]) == ["good"]


def test_files_stand_alone_and_users_text_stays_text(suite, cli, record, cora, project):
    record("r", **{MARKUP: [1, 2, 3, 4]})
    cli("suite", "add", "s", MARKUP, "p", "1.0")
    cora.post("suites/s/editions/", 201, version="1")
    html = cora.client.get("/api/v1/suites/s/editions/1/download/").text
    assert not re.search(r"<img|<script|<link|src=\"|href=\"[^#]|url\(", html)
    assert project.releases.get().sha256 in html
    assert "&lt;img" in cora.page("/suites/s/editions/1/")
    assert f"\"'{MARKUP[:5]}" in cora.page("/suites/s/editions/1/download/?type=csv")


def test_only_members_of_all_its_projects_see_a_suite(suite, cli, file, ann, cora, outsider):
    assert ann.get("suites/")["count"] == 1
    ann.post("suites/s/editions/", 403, version="1")
    ann.post("suites/", 403, slug="t")
    outsider.get("suites/s/", 404)
    cli("init", "q")
    cli("adopt", "q", "1.0", file([item(7)]))
    cora.post("suites/s/parts/", 404, ability="A", project="q", version="1.0")
    part = cli("suite", "add", "s", "Other", "q", "1.0", "--json").json["id"]
    cli("suite", "freeze", "s", "1")
    assert cora.get("suites/")["count"] == 0
    cora.get("suites/s/editions/1/", 404)
    assert Person("quinn", Project.objects.get(slug="q"), Role.CURATOR).get("suites/")["count"] == 0
    cli("suite", "remove", "s", part)
    assert cora.get("suites/s/")["editions"] == []
    cora.get("suites/s/editions/1/", 404)


def test_another_projects_release_locks_nobody_out_and_stays_unseen(
    squares, record, cli, file, ann, cora, outsider
):
    record("r", a=[9, 8, 9, 8])
    cora.post("suites/", 201, slug="s")
    cora.post("suites/s/parts/", 201, ability="Sums", project="p", version="1.0")
    cora.post("suites/s/editions/", 201, version="1")
    before = cora.get("suites/s/")
    cli("init", "quoll")
    cli("adopt", "quoll", "1.0", file([item(7)]))
    rating = {"question_id": "q7", "model_id": "quoll-model", "rater": "r", "score": 5}
    cli("record", "quoll", file([rating]))
    cli("suite", "add", "s", "Sums", "quoll", "1.0")
    hidden = cli("suite", "add", "s", "quoll-ability", "quoll", "1.0", "--json").json["id"]
    assert "quoll-model" in cli("suite", "freeze", "s", "2").out

    for person in (cora, ann):
        assert person.get("suites/")["count"] == 1
        assert person.get("suites/s/") == before
        person.get("suites/s/editions/1/")
        person.get("suites/s/editions/2/", 404)
        assert "quoll" not in person.page("/suites/s/")
    assert "quoll" not in cora.page("/suites/s/edit/")
    cora.call("delete", f"suites/s/parts/{hidden}/", 404)
    cora.post("suites/s/editions/", 201, version="3")
    assert "quoll" not in str(cora.get("suites/s/editions/3/"))
    outsider.get("suites/s/", 404)


def test_a_suite_is_built_on_its_pages(squares, record, cora, file):
    record("r", a=[9, 8, 9, 8], b=[1, 2, 1, 2])
    cora.page("/suites/", {"slug": "s"})
    edit = "/suites/s/edit/"
    assert "no score yet" in cora.page(edit, {"verb": "freeze", "version": "1"})
    cora.page(edit, {"verb": "release", "ability": "Sums", "release": "p 1.0"})
    for ability, words in (("Sums", "an ability of its own"), ("Agents", "lacks DB")):
        with file("model,OS\na,12\n", "t.csv").open("rb") as table:
            assert words in cora.page(
                edit, {"verb": "import", "ability": ability, "uploads": table}
            )
    cora.page(edit, {"verb": "ways", "model": "both", "names": "a, b"})
    assert "a, the best of a, b" in cora.page(edit, {"verb": "freeze", "version": "1"})
