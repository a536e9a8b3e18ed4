from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict
from benchwright.models import Role
from exports.models import Release


@transaction.atomic
def withdraw_release(actor: Actor, release: Release, reason: str = "") -> Release:
    """Mark it as not to be used. Its items, its hash and its version stay."""
    lock_project(release.project)
    require(actor, release.project, Role.CURATOR)
    not_withdrawn = Release.objects.filter(pk=release.pk, withdrawn_at=None)
    if not not_withdrawn.update(withdrawn_at=timezone.now(), withdrawn_because=reason.strip()):
        raise Conflict(_("Version %(version)s is withdrawn.") % {"version": release.version})
    audit(actor, release.project, "release.withdraw", release=release.pk)
    release.refresh_from_db()
    return release
