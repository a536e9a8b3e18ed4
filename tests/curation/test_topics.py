import numpy as np
import pytest

from curation.topics import layout
from tests.support import finish_jobs

FOOD = [f"How do I cook {food} soup?" for food in ("tomato", "onion", "lentil", "pumpkin")]
PHONES = [f"手机{part}坏了怎么修" for part in ("屏幕", "电池", "摄像头")]


@pytest.fixture
def topics(load, cli):
    load(*FOOD, *PHONES, FOOD[0])
    cli("dedup", "p")
    return cli("topic", "find", "p", "--count", 2, "--json").json["topics"]


def test_topics_are_named_in_either_language(topics, cora, cli):
    food, phones = topics
    assert (food["kept"], food["asked"], phones["kept"]) == (4, 5, 3)
    assert set(food["keywords"][:2]) == {"cook", "soup"}
    assert phones["keywords"][0] == "手机"
    opened = cora.get(f"projects/p/queries/?topic={phones['id']}")["results"]
    assert [row["question"] for row in opened] == PHONES
    assert len(cli("topic", "show", "p", food["id"], "--json").json["queries"]) == 4


def test_a_rerun_draws_the_same_map(topics, cora, cli):
    cora.post("projects/p/topics/", 202, count=2)
    finish_jobs()
    again = cora.get("projects/p/topics/")["topics"]
    assert [{**each, "id": 0} for each in again] == [{**each, "id": 0} for each in topics]
    assert "each run makes new ones" in cli("topic", "drop", "p", topics[0]["id"], status=1).err
    cora.post("projects/p/topics/", 400, count=61)


def test_a_topics_label_spares_those_given_one_by_one(topics, cli, cora, project):
    food, own = topics[0]["id"], project.queries.first()
    cli("label", "set", "p", own.pk, "--category", "Mine")
    cli("topic", "label", "p", food, "--category", "Fod")
    assert cora.post(f"topics/{food}/label/", category="Food") == {"labelled": 3, "left_alone": 1}
    assert cli("topic", "list", "p", "--json").json["topics"][0]["categories"] == {
        "Food": 3,
        "Mine": 1,
    }


def test_a_topic_that_the_taxonomy_lacks_is_pointed_out_and_can_join_it(topics, cli, cora, project):
    cli("taxonomy", "load", "p", "alignbench")
    cli("topic", "label", "p", topics[1]["id"], "--category", "综合问答")
    assert [each["poor_fit"] for each in cora.get("projects/p/topics/")["topics"]] == [True, False]
    cora.page(f"/p/p/topics/{topics[0]['id']}/", {"new": "Cooking"})
    assert project.categories.filter(parent=None).last().name == "Cooking"
    assert not any(each["poor_fit"] for each in cora.get("projects/p/topics/")["topics"])


def test_restoring_a_topic_undoes_only_its_own_drop(topics, cli, cora, project):
    food = topics[0]["id"]
    cli("query", "drop", "p", project.queries.first().pk)
    assert cora.post(f"topics/{food}/drop/") == {"dropped": 3}
    assert cli("topic", "restore", "p", food, "--json").json == {"restored": 3}
    assert project.queries.kept().count() == 6


def test_erasure_takes_its_words_off_the_map(topics, cora, project):
    assert "tomato" in topics[0]["keywords"]
    cora.post(f"queries/{project.queries.first().pk}/erase/")
    assert "tomato" not in cora.page("/p/p/topics/")


@pytest.mark.parametrize("count", [1, 2, 5, layout.MAX_TOPICS])
def test_circles_stay_on_the_map_and_apart(count):
    sizes = [1000 // (1 + at) for at in range(count)]
    centres = np.random.default_rng(0).normal(size=(count, 16)).astype(np.float32)
    frame = np.array([layout.WIDTH, layout.HEIGHT])
    points, radii = (
        np.array(layout.place(centres, sizes)) * frame,
        np.array(layout.radii(sizes))[:, None],
    )
    assert ((points >= radii) & (points <= frame - radii)).all()
    distances = np.linalg.norm(points[:, None] - points[None], axis=2) + 1000 * np.eye(count)
    assert (distances >= radii + radii.T).all()
