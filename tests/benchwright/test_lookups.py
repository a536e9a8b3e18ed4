from django.utils import timezone

from benchwright.lookups import row_where, rows_where, update_where
from benchwright.models import Job
from curation.models import Query, Revision


def values(row):
    return [(value := getattr(row, f.attname), type(value)) for f in row._meta.concrete_fields]


def test_a_row_is_as_the_orm_gives_it(load):
    evidences = [{"url": "", "quote": "二"}]
    _other, query = load("Why?", {"question": "1+1?", "reference": "2", "evidences": evidences})
    assert values(row_where(Query, id=query.pk)) == values(query)
    assert [values(row) for row in rows_where(Revision, query_id=query.pk)] == [
        values(query.current)
    ]
    for absent in ({"id": None}, {"id": 10**30}, {"id": query.pk, "stage": "' OR ''='"}):
        assert row_where(Query, **absent) is None


def test_an_update_stores_what_the_orm_would_and_only_where_it_matches(project):
    one, other = (project.jobs.create(stage=stage) for stage in "ab")
    changes = {
        "finished_at": timezone.now(),
        "result": {"词": [1]},
        "error": "%s'",
        "parent_id": None,
    }
    assert update_where(Job, changes, id=one.pk, stage="b") == 0
    assert update_where(Job, changes, id=one.pk, stage="a") == 1
    assert Job.objects.values(*changes).get(finished_at=changes["finished_at"]) == changes
    assert Job.objects.get(finished_at=None) == other
