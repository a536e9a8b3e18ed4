import re

import pytest

from benchwright.access import COMMAND_LINE
from curation.classify.editing import load_taxonomy
from curation.classify.forms import MappingForm, label_value
from curation.classify.mapping import labels_outside
from tests.model_server import says
from tests.support import item

PAGE = "/p/p/classify/labels/"
API = "projects/p/taxonomy/map/"
LOG = [
    item(2, category="Factual_QA"),
    item(3, category="Factual_QA", subcategory="Meanings"),
    item(4, category="misc", subcategory="odd"),
    item(5, category="Writing"),
]


@pytest.fixture(autouse=True)
def general(project):
    load_taxonomy(COMMAND_LINE, project, "general")


def labels(cli):
    return [(row["category"], row["subcategory"]) for row in cli("queries", "p").rows]


def categories(cli):
    return [category for category, _subcategory in labels(cli)]


def test_the_page_suggests_what_is_sure_and_applies_the_choices(load, cli, cora, project):
    first, *_others = load(*LOG)
    assert labels_outside(project) == ["Factual_QA", "misc"]
    assert PAGE in cora.page("/p/p/classify/")
    chosen = re.findall(r"selected>([^<]+)", cora.page(PAGE).partition("<table")[2])
    assert chosen[:2] == ["Facts", "Keep the label"]
    form = {
        MappingForm.field_name("Factual_QA"): label_value("Facts"),
        MappingForm.field_name("misc"): label_value(""),
    }
    assert "Queries relabelled: 3." in cora.page(PAGE, form)
    assert labels(cli) == [("Facts", ""), ("Facts", "Meanings"), ("", ""), ("Writing", "")]
    assert not labels_outside(project)
    assert [each.category for each in first.revisions.all()] == ["Factual_QA", "Facts"]
    assert project.tallies.kept().filter(category="Facts").total() == 2
    assert "Queries relabelled: 0." in cora.page(PAGE, form)
    events = project.audit_events.filter(action="taxonomy.map")
    assert sorted(event.details["count"] for event in events) == [1, 2]


def test_a_mapping_changes_nothing_but_the_labels(load, cli):
    choice = {"options": ["一", "two"], "reference": "B", "category": "misc"}
    evidences = [{"url": "https://example.org", "quote": "四"}]
    before = load(item(2, **choice), item(3, category="misc", evidences=evidences), LOG[3])
    contents = [query.current.content.values() for query in before[:2]]
    cli("taxonomy", "map", "p", "misc", "--to", "Facts")
    for query, content in zip(before, contents, strict=False):
        query.refresh_from_db()
        assert query.current.content.values() == content | {"category": "Facts"}
        assert query.current.reference_origin == "file"


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("WRITING ", {"category": "Writing", "subcategory": ""}),
        ("编程", {"category": "Programming", "subcategory": ""}),
        ("math", {"category": "Mathematics", "subcategory": ""}),
        ("roleplay", {"category": "Leisure", "subcategory": "Role play and games"}),
        ("Solve_Professional_Problem", None),
    ],
)
def test_suggestions(load, cora, label, expected):
    load(item(2, category=label))
    assert cora.get(API)["labels"][0]["suggestion"] == expected


def test_it_holds_for_the_next_log_which_can_still_be_undone(load, cli, project):
    load(*LOG)
    assert cli("taxonomy", "map", "p", "--suggested", "--json").json["relabelled"] == 2
    cli("taxonomy", "rename", "p", "Facts", "--to", "Trivia")
    load(*LOG, item(6, category="Factual_QA"))
    load(item(7, category="Factual_QA"), item(8, category="Factual_QA"))
    assert categories(cli)[4:] == ["Trivia"] * 3
    cli("source", "undo", "p", project.sources.first().pk)
    assert len(categories(cli)) == 5


def test_a_mapping_onto_a_category_that_is_gone_is_asked_for_again(load, cli, project):
    load(*LOG)
    cli("taxonomy", "map", "p", "misc", "--to", "Facts")
    cli("taxonomy", "load", "p", "alignbench")
    load(item(6, category="misc"))
    assert categories(cli)[-1] == "misc"
    assert "misc" in labels_outside(project)


def test_a_choice_can_be_changed_and_taken_back_but_a_persons_label_stays(load, cli, cora):
    _first, second, *_others = load(*LOG)
    cora.post(API, labels=[{"label": "Factual_QA", "to": {"category": ""}}])
    cli("classify", "p")
    cli("label", "set", "p", second.pk, "--category", "Leisure")
    cli("taxonomy", "map", "p", "Factual_QA", "--to", "Writing", "--subcategory", "Ideas")
    assert labels(cli)[:2] == [("Writing", "Ideas"), ("Leisure", "")]
    assert cora.post(API, labels=[{"label": "Factual_QA", "to": None}])["relabelled"] == 1
    assert labels(cli)[:2] == [("Factual_QA", ""), ("Leisure", "")]


def test_a_choice_can_be_changed_after_a_model_has_drafted_the_reference(load, cli, server):
    load(item(2, category="misc", reference=""), item(5, category="Writing"))
    cli("taxonomy", "map", "p", "misc", "--to", "Facts")
    server.add(cli, "m")
    server.script = lambda call: says("It is four.")
    cli("draft", "p", "--model", "m")
    cli("taxonomy", "map", "p", "misc", "--to", "Advice")
    assert categories(cli) == ["Advice", "Writing"]
    cli("taxonomy", "map", "p", "misc", "--undo")
    first = cli("queries", "p").rows[0]
    assert (first["category"], first["reference"]) == ("misc", "It is four.")


def test_peoples_work_is_left_alone(verified, load, cli, project):
    (done,) = verified(item(2, category="misc"))
    _done, labelled, *_others = load(item(3), item(4, category="misc"))
    cli("label", "set", "p", labelled.pk, "--category", "misc")
    result = cli("taxonomy", "map", "p", "misc", "--clear", "--json").json
    assert (result["relabelled"], result["left_alone"]) == (1, 2)
    assert categories(cli) == ["misc", "misc", ""]
    assert project.queries.get(pk=done.pk).stage == "verified"


def test_an_annotators_area_follows_the_label(load, cli, ann, project):
    load(*LOG)
    project.memberships.update(areas=["misc"])
    cli("taxonomy", "map", "p", "misc", "--to", "Advice")
    cli("route", "p")
    assert project.memberships.get().areas == ["misc", "Advice"]
    assert ann.next()


def test_classify_points_to_the_mapping_until_it_is_done(load, cli):
    load(*LOG)
    (warning,) = cli("classify", "p", "--json").json["warnings"]
    assert "taxonomy map" in warning
    cli("taxonomy", "map", "p", "Factual_QA", "misc", "--clear")
    result = cli("classify", "p", "--json").json
    assert (result["classified"], result["warnings"]) == (3, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["misc", "--to", "Fcats"], "has no “Fcats”"),
        (["misc", "Writing", "--clear"], "“Writing” is not one of the labels"),
        (["misc"], "Name the labels"),
        (["--clear"], "Name the labels"),
        (["misc", "--suggested"], "no suggestion"),
    ],
)
def test_a_bad_choice_changes_nothing(load, cli, project, arguments, cause):
    load(*LOG)
    assert cause in cli("taxonomy", "map", "p", *arguments, status=1).err
    assert "misc" in categories(cli)
    assert not project.label_mappings.exists()
