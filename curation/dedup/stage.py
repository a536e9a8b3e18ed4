from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.diffing import mark_differences
from benchwright.errors import Refused
from benchwright.jobs.actions import StageBusy, start_job
from benchwright.models import Job, Project, Role
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import Switch, Text, declared_in
from benchwright.ui.navigation import Count, Section, Tab
from benchwright.ui.pages import paginate
from curation.dedup import review
from curation.dedup.job import KIND
from curation.dedup.overlaps import read_outside
from curation.funnel import funnel_of
from curation.ingest.options import IngestOptions
from curation.log_templates.stored import templates_of
from curation.models import DedupRules, Pair
from curation.sources.importing import accept_files
from curation.sources.options import Encoding, Files
from curation.sources.uploads import Upload

# The page is loaded again after each decision.
_PAIRS_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class OverlapOptions:
    """The outside files to compare with, and how to read them. They have a page of their own."""

    uploads: Annotated[
        Sequence[Upload],
        Files(
            help="then flag the queries that this benchmark or training set also has",
            public_name="against",
        ),
    ] = ()
    encoding: Annotated[str, Encoding(rare=True)] = ""
    column: Annotated[
        str,
        Text(
            _("Question column"),
            hint=_("Detected if left empty."),
            help="that file's question column",
            metavar="C",
            rare=True,
        ),
    ] = ""
    plain: Annotated[
        bool,
        Switch(_("Each line is a question"), help="each of its lines is a question", rare=True),
    ] = False
    no_header: Annotated[
        bool, Switch(_("The table has no header"), help="its columns go by number", rare=True)
    ] = False


@dataclass(frozen=True, kw_only=True)
class DedupOptions(OverlapOptions):
    fast: Annotated[
        bool,
        Switch(
            _("Be quick, and merge less"),
            help="skip the transformer, and merge less",
        ),
    ] = False
    merge_translations: Annotated[
        bool | None,
        Switch(
            _("Merge translations"),
            help="between Chinese and other languages; the project remembers it",
        ),
    ] = None


class DedupStage(BaseStage[DedupOptions]):
    job = KIND
    help = "Merge copies and sure paraphrases, and list unsure pairs for review."
    options_class = DedupOptions
    api_path = "dedup/"
    page = Page("dedup/", "dedup", "curation/dedup.html")
    tab = Tab(
        20,
        Section.CLEAN_UP,
        _("Dedup"),
        "dedup",
        Count(
            _("Pairs to review"),
            lambda project, _actor: Pair.objects.filter(project=project).pending(),
        ),
    )

    def start(self, actor: Actor, project: Project, options: DedupOptions) -> Job:
        """`merge_translations` is the project's setting, and changes only if the job starts."""
        require(actor, project, Role.CURATOR)
        self.check(project, options)
        # Outside the transaction, as it reads and stores the files.
        job_options = self.job_options(project, options)
        with transaction.atomic():
            lock_project(project)
            if options.merge_translations is not None:
                _set_translations(actor, project, options.merge_translations)
            return start_job(actor, project, self.job.name, job_options)

    def check(self, project: Project, options: DedupOptions) -> None:
        if len({upload.name for upload in options.uploads}) < len(options.uploads):
            raise Refused(gettext("Two of the files have the same name; rename one."))

    def job_options(self, project: Project, options: DedupOptions) -> dict[str, Any]:
        """Empty by default, like the job that `run` starts."""
        stored: dict[str, Any] = {}
        if options.fast:
            stored["fast"] = True
        if options.uploads:
            how = IngestOptions(
                uploads=options.uploads,
                encoding=options.encoding,
                column=options.column,
                plain=options.plain,
                no_header=options.no_header,
            ).for_reader()
            stored["how"] = how
            stored["files"] = accept_files(project, options.uploads, partial(read_outside, how=how))
        return stored

    def form(self, request: HttpRequest, project: Project) -> forms.Form:
        form = super().form(request, project)
        for each in declared_in(OverlapOptions):
            del form.fields[each.name]
        return form

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        merge = DedupRules.of(project).merge_translations
        return {**super().initial(request, project), "merge_translations": merge}

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        page = paginate(request, review.pending_pairs(project), _PAIRS_SHOWN)
        pairs = []
        templates = templates_of(project)
        for pair in page:
            texts = (side.current.question for side in (pair.match, pair.query))
            marked = mark_differences(*map(templates.user_words, texts))
            pairs.append((pair, review.opinion_on(pair, templates), *marked))
        decided = project.pairs.filter(decided_by=actor.user).exclude(guess="")
        return {
            "page": page,
            "pairs": pairs,
            "last": decided.order_by("-decided_at").first(),
            "agreement": review.agreement_in(project),
            "funnel": funnel_of(project),
            "new": project.queries.uncompared().count(),
        }


def _set_translations(actor: Actor, project: Project, merge: bool) -> None:
    rules = DedupRules.of(project)
    if rules.merge_translations == merge:
        return
    if running := Job.objects.active().filter(project=project, stage="dedup").first():
        raise StageBusy(running)
    rules.merge_translations = merge
    rules.save()
    # So that the next full run compares everything by the new rule.
    project.queries.contenders().update(skimmed=True)
    audit(actor, project, "dedup.rules", merge_translations=merge)
