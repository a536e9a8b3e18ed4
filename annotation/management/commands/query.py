import json
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from annotation.audit.criteria import report_of, start_trial
from annotation.editing.actions import edit_query, restore_revision
from annotation.editing.arguments import (
    TEXT_FLAGS,
    add_dismiss_argument,
    add_item_arguments,
    item_fields,
)
from annotation.editing.questions import write_question
from annotation.editing.trials import try_item
from annotation.revisions.history import RevisionChanges, versions_of
from annotation.tasks.comments import add_comment, thread_of
from annotation.tasks.serializers import CommentSerializer, RevisionSerializer
from benchwright.access import Actor
from benchwright.accounts.actions import curator_named, find_user
from benchwright.command import Result, positive
from benchwright.database.locks import lock_project
from benchwright.errors import NotFound, Refused
from benchwright.items.criteria import as_line
from benchwright.jobs.terminal import JobCommand
from benchwright.models import EntryPoint, Project
from benchwright.text import opening
from curation.models import Finding, Query
from curation.privacy.actions import dismiss_finding, view_original
from curation.queries import actions
from curation.queries.serializers import QuerySerializer

_DIFF_FORMATS = {"same": "{}", "out": "[-{}-]", "in": "{{+{}+}}"}


class Command(JobCommand):
    help = "Write, drop, restore, edit or discuss queries, or see their history."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, drop, restore, *on_one_query = verbs = self.add_verbs(
            parser,
            add="write a new question",
            drop="take queries out of the funnel",
            restore="undo their drops, for good",
            edit="add a revision, which voids the verification",
            revert="bring back an earlier revision's text, as a new revision",
            comment="add to a query's thread",
            dismiss="close a query's flags",
            history="show each revision's changes, the verdicts and the thread",
            check="run a query's tests, try its criteria, or see how a reply would be marked",
            original="show what redaction replaced; the audit trail records it",
        )
        edit, revert, comment, dismiss, _history, check, _original = on_one_query
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (drop, restore):
            verb.add_argument("ids", nargs="+", type=positive, metavar="ID")
        for verb in on_one_query:
            verb.add_argument("id", type=positive, metavar="ID")
        for verb in (add, edit, revert, comment):
            verb.add_argument("--as", dest="user", metavar="USER", help="whose text it is")
        add_item_arguments(add, required="question")
        add_dismiss_argument(add)
        add_item_arguments(edit)
        check.add_argument("--reply", default="", metavar="TEXT")
        drop.add_argument("--note", default="", help="why")
        revert.add_argument("number", type=positive, metavar="REVISION")
        comment.add_argument("text", metavar="TEXT")
        dismiss.add_argument("--check", metavar="NAME", help="only this one")
        dismiss.add_argument("--reason", default="", help="needed for a check of the reference")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        name = options.get("user")
        if "ids" in options:
            return self._drop_or_restore(project, options)
        if verb == "add":
            author = Actor(find_user(name), EntryPoint.COMMAND) if name else self.actor
            query = write_question(
                author, project, dismiss=dict(options["dismiss"]), **item_fields(options)
            )
            self.say(f"Added query {query.pk}.")
            return QuerySerializer(query).data
        query = actions.find_query(project, options["id"])
        actor = curator_named(name, project) if name else self.actor
        if verb == "original":
            original = view_original(actor, query)
            if not self.as_json:
                self.say(json.dumps(original, ensure_ascii=False, indent=2))
            return original
        if verb == "check" and query.current.criteria:
            return self._try_criteria(query)
        if verb == "check":
            return self._check(query, options["reply"])
        if verb == "history":
            return self._history(query)
        if verb == "dismiss":
            self._dismiss(query, options)
        elif verb == "comment":
            add_comment(actor, query, options["text"])
            self.say(f"Commented on query {query.pk}.")
        else:
            self._edit(actor, query, options)
        return QuerySerializer(query).data

    def _drop_or_restore(self, project: Project, options: dict[str, Any]) -> Result:
        queries = actions.find_queries(project, options["ids"])
        if options["verb"] == "drop":
            verb = "dropped"
            count = actions.drop_queries(self.actor, project, queries, options["note"])
        else:
            verb = "restored"
            count = actions.restore_queries(self.actor, project, queries)
        self.say(f"Queries {verb}: {count}.")
        return {verb: count}

    def _try_criteria(self, query: Query) -> Result:
        trial = start_trial(self.actor, query, query.current.reference, query.current.criteria)
        job = trial.job
        assert job
        self.run_job(lambda: job)
        job.refresh_from_db()
        grid = report_of(trial)["grid"]
        rows = []
        for row in grid:
            verdicts = (row["reference"], *row["answers"].values())
            marks = ("–" if not each else "met" if each["met"] else "not met" for each in verdicts)
            rows.append([opening(as_line(row), 60), *marks])
        self.table(["Criterion", "Reference", *grid[0]["answers"]], rows)
        return {"trials": [], "grid": grid}

    def _check(self, query: Query, reply: str) -> Result:
        content = {name: getattr(query.current, name) for name in ("kind", "reference", "payload")}
        trials = try_item(self.actor, query.project, reply=reply, **content)
        for trial in trials:
            self.say("{label}: {outcome}. {reason}".format_map(trial))
            if trial["fault"]:
                self.say(trial["output"])
        faults = [trial["fault"] for trial in trials if trial["fault"]]
        if faults:
            raise Refused(
                f"It raises these checks: {', '.join(faults)}.", result={"trials": trials}
            )
        return {"trials": trials}

    def _dismiss(self, query: Query, options: dict[str, Any]) -> None:
        findings = Finding.objects.filter(query=query).open()
        if options["check"]:
            findings = findings.filter(name=options["check"])
        if not findings:
            raise NotFound(f"Query {query.pk} has no such open flag.")
        with transaction.atomic():
            lock_project(query.project)
            for finding in findings:
                dismiss_finding(self.actor, finding, options["reason"])
        self.say(f"Flags dismissed: {len(findings)}.")

    def _edit(self, actor: Actor, query: Query, options: dict[str, Any]) -> None:
        if options["verb"] == "revert":
            restore_revision(actor, query, query.current.number, options["number"])
        elif given := item_fields(options):
            edit_query(actor, query, query.current.number, **given)
        else:
            self.wrong_call(f"Give at least one of --{', --'.join(TEXT_FLAGS)}, --evidence.")
        self.say(f"Query {query.pk} is at revision {query.current.number}, stage {query.stage}.")

    def _history(self, query: Query) -> Result:
        versions = versions_of(query)
        thread = thread_of(self.actor, query, named=True)
        if not self.as_json:
            for version in versions:
                self._show_version(version)
            for comment in thread:
                self.say(f"{comment.who}: {comment.text}")
        return {
            "revisions": [RevisionSerializer(version.revision).data for version in versions],
            "comments": [CommentSerializer(comment).data for comment in thread],
        }

    def _show_version(self, version: RevisionChanges) -> None:
        revision = version.revision
        self.say(f"Revision {revision.number}, {revision.author or revision.origin}")
        for label, changes in version.differences:
            diff = "".join(_DIFF_FORMATS[kind].format(text) for kind, text in changes)
            self.say(f"  {label}: {diff}")
        for review in revision.reviews.all():
            self.say(f"  {review.get_verdict_display()} by {review.reviewer}. {review.comment}")
