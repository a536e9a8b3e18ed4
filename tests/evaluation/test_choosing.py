"""Choosing a version or a table on a page."""

import re

from evaluation.models import Board, Part
from tests.support import item


def test_tables_have_labels_of_their_own_and_a_suite_offers_them(squares, models, cli, cora):
    for temperature in (0, 0.5):
        cli("model", "edit", "judge", "--temperature", temperature)
        cli("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    page = cora.page("/p/p/leaderboard/1.0/")
    labels = re.findall(r">(judge · [^<]*)</a>", page)
    assert len(set(labels)) == 2
    cora.page("/suites/", {"slug": "s"})
    offered = re.findall(r'<option value="([^"]*)">p 1.0 · ([^<]*)', cora.page("/suites/s/edit/"))
    assert [label for _value, label in offered] == labels
    cora.page("/suites/s/edit/", {"verb": "release", "ability": "Sums", "release": offered[1][0]})
    assert Part.objects.get().board == Board.objects.earliest("pk")


def test_the_form_keeps_its_version_until_there_is_a_newer_one(squares, adopt, models, cli, cora):
    def selected(query=""):
        found = re.search(r'value="(\d\.0)" selected', cora.page(f"/p/p/runs/{query}"))
        return found and found[1]

    adopt("2.0", item(2))
    cli("evaluate", "p", "1.0", "--models", "good")
    assert selected() == "1.0"
    assert selected("?version=2.0") == "2.0"
    adopt("3.0", item(3))
    assert selected() is None
