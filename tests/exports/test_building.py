"""A release is built in several transactions. Something else may happen between two of them."""

import pytest

from benchwright.access import COMMAND_LINE
from benchwright.jobs.actions import cancel_job
from curation.erasure.actions import erase_query
from exports.models import Release, ReleaseItem
from exports.releases import storing
from exports.sets.releasing import cut_release
from tests.support import item, on_disk

RELEASE = ("release", "p", "1.0", "--set", "s")


@pytest.fixture
def meanwhile(monkeypatch):
    """Do something once, when the items are stored and the release is not yet published."""

    def arrange(act):
        hash_of = storing.hash_of

        def interrupted(release):
            monkeypatch.setattr(storing, "hash_of", hash_of)
            act()
            return hash_of(release)

        monkeypatch.setattr(storing, "hash_of", interrupted)

    return arrange


@pytest.fixture
def approved(verified, cli, cora):
    queries = verified(item(2), item(3, question="What does a quokka eat?"))
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    return queries


def test_nothing_shows_until_it_is_whole(approved, meanwhile, cli, cora, project):
    seen = []

    def look():
        seen.append(ReleaseItem.with_unfinished.count())
        seen.append(cora.get("projects/p/releases/")["results"])
        seen.append(cora.get(f"queries/{approved[0].pk}/")["releases"])
        seen.append(cora.get(f"sets/{project.sets.get().pk}/")["released"])

    meanwhile(look)
    cli(*RELEASE)
    assert seen == [2, [], [], []]
    assert cora.get(f"queries/{approved[0].pk}/")["releases"] == ["1.0"]


def test_an_edit_meanwhile_releases_nothing(approved, meanwhile, cli, cora):
    meanwhile(lambda: cora.patch(f"queries/{approved[0].pk}/", revision=1, reference="Five."))
    cli(*RELEASE, status=1)
    assert not Release.with_unfinished.exists()


def test_an_erasure_meanwhile_reaches_the_unfinished_items(approved, meanwhile, cli):
    meanwhile(lambda: erase_query(COMMAND_LINE, approved[1]))
    cli(*RELEASE, status=1)
    assert (Release.with_unfinished.exists(), on_disk("quokka")) == (False, False)


def test_of_two_versions_built_at_once_one_is_released(approved, meanwhile, cli, project):
    meanwhile(lambda: cut_release(COMMAND_LINE, project.sets.get(), "2.0"))
    assert "Nothing was released" in cli(*RELEASE, status=1).err
    assert list(Release.with_unfinished.values_list("version", "size")) == [("2.0", 2)]


@pytest.mark.parametrize("goes_on_by", ["resuming", "adopting again"])
def test_a_stopped_adoption_adds_no_row_twice(project, adopt, meanwhile, cli, goes_on_by):
    meanwhile(lambda: cancel_job(COMMAND_LINE, project.jobs.get()))
    adopt("1.0", item(2, plan="old"), item(3), status=1)
    assert not Release.with_unfinished.exists()
    if goes_on_by == "resuming":
        cli("job", "resume", project.jobs.get().pk)
    else:
        adopt("1.0", item(2), item(3, reference="Nine."))
        assert project.queries.first().metadata == {}
    status = cli("status", "p", "--json").json
    assert (status["added"], status["releases"]) == (2, ["1.0"])
    assert status["read"] == status["added"] + status["known"]
    references = [each.reference for each in project.releases.get().all_items()]
    assert references == ["4", "9" if goes_on_by == "resuming" else "Nine."]
