"""The part of an audit that fetches the evidence's pages."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from annotation.checks.evidence import PageUnreachable, QuoteNotFound
from annotation.checks.runner import replace_findings
from annotation.evidence.fetcher import NotFetched, fetch_text
from annotation.evidence.pages import has_quote
from annotation.models import Policy, Snapshot
from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.text import is_web_url
from curation.models import Finder, Finding, Query

_THREADS = 8


def fetch_pages(lease: Lease, ids: Sequence[int]) -> int:
    """Store a snapshot of each cited page, and return how many were fetched.

    A page that was fetched before is not fetched again, unless that attempt failed.
    """
    lease.begin("fetching", total=len(ids))
    queries = Query.objects.select_related("revision")
    count = 0
    with ThreadPoolExecutor(_THREADS) as pool:
        for chunk in chunked(ids, 2 * _THREADS):
            # Read afresh: an administrator may have withdrawn the permission.
            policy = Policy.of(lease.project)
            if not policy.fetch:
                break
            fetched = set(
                Snapshot.objects.filter(query__in=chunk, error="").values_list("query", "url")
            )
            due = [
                (query, url)
                for query in queries.filter(pk__in=chunk)
                for url in _cited_urls(query)
                if (query.pk, url) not in fetched
            ]
            urls = list({url for _query, url in due})
            fetch = partial(_fetch, private_hosts=policy.private_hosts)
            pages = dict(zip(urls, pool.map(fetch, urls), strict=True))
            with lease.commit(advance=len(chunk)):
                for query, url in due:
                    Snapshot.objects.update_or_create(query=query, url=url, defaults=pages[url])
                    if not pages[url]["error"]:
                        count += 1
                for query in queries.filter(pk__in=chunk):
                    replace_findings(query, [Finder.PAGE], list(_page_findings(query)))
    return count


def _cited_urls(query: Query) -> set[str]:
    return {each["url"].strip() for each in query.current.evidences if is_web_url(each["url"])}


def _fetch(url: str, private_hosts: Sequence[str]) -> dict[str, str]:
    """The `text` and `error` of a `Snapshot`."""
    try:
        return {"text": fetch_text(url, private_hosts), "error": ""}
    except NotFetched as cause:
        return {"text": "", "error": str(cause)}


def _page_findings(query: Query) -> Iterator[Finding]:
    snapshots = {snapshot.url: snapshot for snapshot in query.snapshots.all()}
    for evidence in query.current.evidences:
        if page := snapshots.get(evidence["url"].strip()):
            if page.error:
                yield PageUnreachable().finding(page.url, page.error, Finder.PAGE)
            elif not has_quote(page.text, evidence["quote"]):
                yield QuoteNotFound().finding(evidence["quote"], page.url, Finder.PAGE)
