from benchwright.lookups import row_where, rows_where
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
