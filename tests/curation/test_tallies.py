from collections import Counter

from annotation.routing.filters import count_waiting
from tests.support import item


def test_tallies_follow_every_kind_of_write(project, load, cli, ann, cora, adopt):
    def check():
        fields = "dropped", "stage", "compared"
        tallies = project.tallies.exclude(size=0).values_list(*fields, "category", "size")
        rows = project.queries.values_list(*fields, "revision__category")
        assert {each[:-1]: each[-1] for each in tallies} == Counter(rows)
        assert count_waiting(project) == project.tasks.waiting().count()
        listed = cora.get("projects/p/tasks/")
        assert listed["count"] == len(listed["results"])

    first, second, *_others = load(item(2, category="a"), item(3), item(3), "hi", "Why is it so?")
    steps = [
        ("dedup", "p", "--fast"),
        ("taxonomy", "load", "p", "alignbench"),
        ("label", "set", "p", second.pk, "--category", "b", "--create"),
        ("taxonomy", "rename", "p", "b", "--to", "c"),
        ("query", "add", "p", "--question", "How is it done?"),
        ("route", "p"),
        ("query", "drop", "p", first.pk),
        ("query", "restore", "p", first.pk),
        ("query", "edit", "p", second.pk, "--question", "What is 4 squared?"),
        ("erase", "p", first.pk),
    ]
    for step in steps:
        cli(*step)
        check()
    ann.submit(ann.next(kind="verify"), verdict="reject", comment="No.")
    adopt("1.0", item(7))
    cli("erratum", "add", "p", "1.0", "q7", "Wrong.")
    load("What is undone?")
    check()
    cli("source", "undo", "p", project.sources.order_by("pk").last().pk)
    check()
