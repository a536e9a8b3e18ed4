from urllib.parse import urlencode

import pytest


@pytest.fixture
def queries(load):
    load("北京有多大？", {"question": "Is C++ hard?", "category": "Code"}, "Is C hard?", "Hi")
    return load("Is 100% enough?", "Is 100 enough?")


def test_search_and_filters(queries, cora):
    def found(**filters):
        rows = cora.get(f"projects/p/queries/?{urlencode(filters)}")["results"]
        assert f'id="found">{len(rows)}<' in cora.page(f"/p/p/queries/?{urlencode(filters)}")
        return [row["id"] - queries[0].pk for row in rows]

    assert found(q="北京") == found(language="zh") == [0]
    assert found(q="c++") == found(category="Code") == [1]
    assert found(dropped="greeting") == [3]
    assert found(q="0%") == [4]
    assert found(source=queries[-1].source_file_id, stage="ingested") == [4, 5]
    cora.get(f"projects/p/queries/?source={10**30}", 400)


def test_bulk_drop_and_restore(queries, cora, project):
    def kept():
        return [query.pk - queries[0].pk for query in project.queries.kept()]

    cora.page("/p/p/queries/bulk/", {"id": [queries[0].pk, queries[1].pk], "drop": ""})
    cora.page("/p/p/queries/bulk/?q=enough", {"everything": "on", "drop": ""})
    cora.page("/p/p/queries/bulk/?stage=nowhere", {"everything": "on", "drop": ""})
    assert kept() == [2]
    cora.page("/p/p/queries/bulk/?dropped=manual", {"everything": "on", "restore": ""})
    assert kept() == [0, 1, 2, 4, 5]
    assert cora.post("projects/p/queries/restore/", ids=[queries[3].pk]) == {"restored": 1}
    cora.post("projects/p/queries/drop/", 404, ids=[queries[0].pk, 10**9])
    assert len(kept()) == 6
