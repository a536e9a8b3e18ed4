import pytest

EVIDENCES = [{"url": "https://example.org/sky", "quote": "Short waves scatter most."}]


@pytest.fixture
def query(load, cli):
    (query,) = load("Why is the sky blue?")
    cli("route", "p")
    return query


def stage(query):
    query.refresh_from_db()
    return query.dropped or query.stage
