"""The job of the `audit` stage, which checks every reference of a project."""

from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext_lazy as _

from annotation.audit import meaning
from annotation.audit.claims import ReadClaims
from annotation.audit.criteria import try_stored
from annotation.checks.kinds import trial_findings
from annotation.checks.runner import QUICK, CheckRunner, in_scope, replace_findings
from annotation.models import Policy
from benchwright.database.bulk import among
from benchwright.items.kinds import CODE_KINDS
from benchwright.jobs.chunks import ChunkWork, Piece
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.jobs.spreading import spread
from benchwright.models import Project
from benchwright.models.notices import notices_in, restored
from curation.doubt import votes
from curation.inference import runner
from curation.inference.judges.checker import require_runtimes
from curation.inference.spending import bill
from curation.models import Finder, Finding, Query, Revision
from curation.models.findings import FindingQuerySet
from curation.queries.ordering import in_chunks

PHASES = {
    **runner.PHASES,
    **meaning.PHASES,
    **votes.PHASES,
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
    """For each check, the number of queries on which it has an open finding."""
    groups = open_findings(project).order_by("name").values_list("name")
    return dict(groups.annotate(count=Count("query", distinct=True)))


def work(lease: Lease) -> dict[str, Any]:
    ids = in_scope(lease.project, lease.options).sample(lease.options["sample"])
    if not lease.options.get("fast"):
        meaning.read_claims(lease, ids)
    _run_rules(lease, ids)
    votes.count_votes(lease, ids)
    _run_tests(lease, ids)
    result = run_network_checks(lease, ids)
    flagged = flagged_queries(lease.project).count()
    return {
        "checked": len(ids),
        "flagged": flagged,
        "checks": count_by_check(lease.project),
        **result,
    }


def run_network_checks(lease: Lease, ids: list[int]) -> dict[str, Any]:
    """Fetch the evidence's pages and have a model read the claims, if the options say so."""
    result = {"fetched": 0, "read": 0, "failed": 0, **bill([])}
    if lease.options["fetch"] and Policy.of(lease.project).fetch:
        # Imported here, so that other commands do not load the HTTP client.
        from annotation.audit.snapshots import fetch_pages

        result["fetched"] = fetch_pages(lease, ids)
    if lease.options["model"]:
        try_stored(lease, ids)
        result.update(ReadClaims(lease.project, lease.options).work(lease))
    return result


def _run_rules(lease: Lease, ids: list[int]) -> None:
    lease.begin("checking", total=len(ids))
    check_runner = CheckRunner(lease.project)
    for chunk in in_chunks(ids):
        found = {query: check_runner.run_rules(query.current) for query in chunk}
        with lease.commit(advance=len(chunk)):
            reloaded = Query.objects.filter(pk__in=[query.pk for query in chunk])
            newest_revision = dict(reloaded.values_list("pk", "revision"))
            stored = Finding.objects.filter(query__in=chunk, finder__in=QUICK)
            flagged_before = set(stored.values_list("query", flat=True))
            for query, findings in found.items():
                if newest_revision.get(query.pk) != query.revision_id:
                    # It was edited meanwhile, and the edit stored its own findings.
                    continue
                if findings or query.pk in flagged_before:
                    replace_findings(query, QUICK, findings)


def _run_tests(lease: Lease, ids: list[int]) -> None:
    queries = Query.objects.filter(pk__in=among(ids), revision__kind__in=CODE_KINDS)
    revisions = list(queries.values_list("revision", flat=True))
    if not revisions:
        return
    lease.begin("testing", total=len(revisions))
    for revision_id, found in spread(lease, Trials, (Piece(pk, pk) for pk in revisions)):
        findings = [
            Finding(name=name, finder=Finder.TRIAL, note=restored(note, notices))
            for name, note, notices in found
        ]
        with lease.commit(advance=1):
            # It may have been edited meanwhile.
            current = Query.objects.filter(revisions=revision_id, revision=revision_id)
            for query in current.select_related("revision"):
                replace_findings(query, [Finder.TRIAL], findings)


class Trials(ChunkWork):
    """Runs one revision's own tests. Its result has each finding's name, note and notices."""

    kind = "trials"

    def do(self, piece: Piece) -> None:
        revisions = Revision.objects.filter(pk=piece.payload)
        if not self.feed.is_holder:
            require_runtimes(revisions)
        findings = trial_findings(revisions.get())
        with self.feed.finish(piece, [(f.name, f.note, notices_in(f.note)) for f in findings]):
            pass


KIND = JobKind(
    "audit",
    _("Audit"),
    work,
    summary=_("References checked: %(checked)d. With something to look at: %(flagged)d."),
    phases=PHASES,
    queue=Queue.MODELS,
)
