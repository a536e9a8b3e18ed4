"""The demo's accounts, and scripted work that leaves something waiting at each human step."""

import secrets

from django.db import transaction
from django.db.models import Q

from annotation.models import TaskKind, Verdict
from annotation.tasks.queue import next_task
from annotation.tasks.submitting import submit_verdict
from benchwright.access import COMMAND_LINE, Actor
from benchwright.accounts.actions import create_account, set_password
from benchwright.database.locks import lock_project, lock_site
from benchwright.models import EntryPoint, Project, Role
from benchwright.projects.actions import remove_member, set_role
from curation.models.queries import PASSED_OVER
from curation.queries.actions import restore_query
from exports.sets.actions import create_set

VISITORS = {
    "demo-curator": Role.CURATOR,
    "demo-annotator-1": Role.ANNOTATOR,
    "demo-annotator-2": Role.ANNOTATOR,
}
_SCRIPT = "sample-script"
_NOTE = "A scripted sample verdict, made by the demo. No person has checked this reference."
_VERDICTS = [Verdict.ACCEPT] * 4 + [Verdict.REJECT, Verdict.REVISE]


@transaction.atomic
def create_accounts(projects: list[Project]) -> dict[str, str]:
    """Give each visitor a new random password."""
    lock_site()
    passwords = {name: secrets.token_hex(6) for name in VISITORS}
    for name, role in VISITORS.items():
        user = create_account(COMMAND_LINE, name)
        set_password(COMMAND_LINE, user, passwords[name])
        for project in projects:
            if not project.memberships.filter(user=user).exists():
                set_role(COMMAND_LINE, project, user, role)
    return passwords


@transaction.atomic
def simulate_annotation(project: Project) -> None:
    """Verify a few references and dispute others, under an account that nobody can sign in to."""
    lock_project(project)
    if project.sets.exists():
        return
    script = Actor(create_account(COMMAND_LINE, _SCRIPT), EntryPoint.COMMAND)
    set_role(COMMAND_LINE, project, script.person, Role.ANNOTATOR)
    for verdict in _VERDICTS:
        if task := next_task(script, project, TaskKind.VERIFY):
            submit_verdict(script, task, verdict, _NOTE)
    # A pair is reviewed only while both of its queries are kept.
    paired = Q(pairs__isnull=False) | Q(pairs_as_match__isnull=False)
    for query in project.queries.filter(paired, dropped__in=PASSED_OVER).distinct():
        restore_query(COMMAND_LINE, query)
    create_set(COMMAND_LINE, project, "sample-set")
    remove_member(COMMAND_LINE, project, script.person)
