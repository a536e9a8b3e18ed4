from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict
from benchwright.models import Role
from exports.card.record import keep_record
from exports.models import QuestionSet, Release
from exports.releases.storing import require_new_version, store_release
from exports.sets.contents import entries_of
from exports.sets.reviewing import require_approved
from exports.sets.standing import Standing


@transaction.atomic
def cut_release(actor: Actor, question_set: QuestionSet, version: str) -> Release:
    project = question_set.project
    require(actor, project, Role.CURATOR)
    require_new_version(project, version)
    question_set.refresh_from_db()
    require_approved(standing := Standing(question_set))
    release = store_release(actor, project, version, entries_of(question_set), question_set)
    keep_record(release, standing)
    audit(
        actor, project, "release.cut", release=release.pk, set=question_set.pk, items=release.size
    )
    return release


@transaction.atomic
def withdraw_release(actor: Actor, release: Release, reason: str = "") -> Release:
    """Its items, its hash and its version stay."""
    require(actor, release.project, Role.CURATOR)
    standing = Release.objects.filter(pk=release.pk, withdrawn_at=None)
    if not standing.update(withdrawn_at=timezone.now(), withdrawn_because=reason.strip()):
        raise Conflict(_("Version %(version)s is withdrawn.") % {"version": release.version})
    audit(actor, release.project, "release.withdraw", release=release.pk)
    release.refresh_from_db()
    return release
