"""Checking every reference of a project."""

from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext_lazy as _

from annotation.audit.claims import ReadClaims
from annotation.checks.kinds import trial_findings
from annotation.checks.runner import CheckRunner, in_scope, replace_findings
from annotation.models import Policy
from benchwright.database.bulk import among
from benchwright.items.kinds import CODE_KINDS
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Project
from curation.inference import runner
from curation.inference.spending import bill
from curation.models import Finder, Finding, Query
from curation.models.findings import FindingQuerySet
from curation.queries.ordering import in_chunks

PHASES = {
    **runner.PHASES,
    "checking": _("Checking the references"),
    "testing": _("Running the tests"),
    "fetching": _("Fetching the evidence's pages"),
    "applying": _("Reading the replies"),
}


def open_findings(project: Project) -> FindingQuerySet:
    return Finding.objects.filter(project=project, query__dropped="").of_references().open()


def flagged_queries(project: Project) -> QuerySet[Finding, Any]:
    return open_findings(project).order_by().values("query").distinct()


def count_by_check(project: Project) -> dict[str, int]:
    """Of queries, not of findings."""
    groups = open_findings(project).order_by("name").values_list("name")
    return dict(groups.annotate(count=Count("query", distinct=True)))


def work(lease: Lease) -> dict[str, Any]:
    ids = in_scope(lease.project, lease.options).sample(lease.options["sample"])
    _check(lease, ids)
    _run_tests(lease, ids)
    result = look_outside(lease, ids)
    flagged = flagged_queries(lease.project).count()
    return {
        "checked": len(ids),
        "flagged": flagged,
        "checks": count_by_check(lease.project),
        **result,
    }


def look_outside(lease: Lease, ids: list[int]) -> dict[str, Any]:
    """The checks that call a host."""
    result = {"fetched": 0, "read": 0, "failed": 0, **bill([])}
    if lease.options["fetch"] and Policy.of(lease.project).fetch:
        # Late, with the HTTP client.
        from annotation.audit.snapshots import fetch_pages

        result["fetched"] = fetch_pages(lease, ids)
    if lease.options["model"]:
        result.update(ReadClaims(lease.project, lease.options).work(lease))
    return result


def _check(lease: Lease, ids: list[int]) -> None:
    lease.begin("checking", total=len(ids))
    inspector = CheckRunner(lease.project)
    for chunk in in_chunks(ids):
        found = {query: inspector.by_rules(query.current) for query in chunk}
        with lease.commit(advance=len(chunk)):
            now = dict(
                Query.objects.filter(pk__in=[q.pk for q in chunk]).values_list("pk", "revision")
            )
            flagged = Finding.objects.filter(query__in=chunk, finder=Finder.RULE)
            known = set(flagged.values_list("query", flat=True))
            for query, findings in found.items():
                # An edit since then has brought its own findings.
                if now.get(query.pk) == query.revision_id and (findings or query.pk in known):
                    replace_findings(query, Finder.RULE, findings)


def _run_tests(lease: Lease, ids: list[int]) -> None:
    queries = Query.objects.filter(pk__in=among(ids), revision__kind__in=CODE_KINDS)
    if count := queries.count():
        lease.begin("testing", total=count)
    for query in queries.select_related("revision") if count else []:
        findings = trial_findings(query.current)
        with lease.commit(advance=1):
            if Query.objects.filter(pk=query.pk, revision=query.revision_id).exists():
                replace_findings(query, Finder.TRIAL, findings)


KIND = JobKind(
    "audit",
    _("Audit"),
    work,
    summary=_("References checked: %(checked)d. With something to look at: %(flagged)d."),
    phases=PHASES,
    queue=Queue.MODELS,
)
