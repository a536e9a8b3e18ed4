import hashlib
import json
import re
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, find_project
from benchwright.database.locks import lock_site
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models.notices import notices_in
from curation.sources.uploads import Upload
from evaluation.leaderboard.tables import find_table
from evaluation.models import Edition, Part, Suite
from evaluation.runs.actions import require_not_withdrawn
from evaluation.suites import agentbench
from evaluation.suites.access import require_may_change, require_may_create, visible_parts
from evaluation.suites.report import compile_report, parts_of
from exports.releases.lineage import find_release
from exports.releases.storing import require_version_name


@transaction.atomic
def create_suite(actor: Actor, slug: str, name: str = "") -> Suite:
    lock_site()
    require_may_create(actor)
    if not re.fullmatch(r"\w[\w-]{0,63}", slug):
        raise Refused(_("A suite's short name has 1 to 64 letters, digits, - or _."))
    defaults = {"name": _valid_name(name or slug, 200), "owner": actor.user}
    suite, created = Suite.objects.get_or_create(slug=slug, defaults=defaults)
    if not created:
        raise Conflict(_("The name “%(name)s” is taken.") % {"name": slug})
    audit(actor, None, "suite.create", suite=suite.pk)
    return suite


@transaction.atomic
def delete_suite(actor: Actor, suite: Suite) -> None:
    lock_site()
    _reload_to_change(actor, suite)
    if suite.editions.exists():
        raise Conflict(_("A suite that has an edition stays."))
    audit(actor, None, "suite.delete", suite=suite.pk)
    suite.delete()


@transaction.atomic
def add_release(
    actor: Actor,
    suite: Suite,
    *,
    ability: str,
    project: str,
    version: str,
    judge: str = "",
    board: int | None = None,
) -> Part:
    """Add a release to an ability. It need not be scored yet, unless a table is named.

    If it has a table, the part is pinned to it, so that a run with other prompts cannot replace it.
    """
    lock_site()
    _reload_to_change(actor, suite)
    ability = _ability_name(suite, ability)
    release = find_release(find_project(actor, project), version)
    require_not_withdrawn(release)
    pinned = None
    try:
        key = find_table(actor, release, judge, board=board).key
        # Submissions alone must not keep out the table that a curator makes later.
        if board is not None or not key.only_submissions:
            judge = key.judge
            pinned = key.board
    except NotFound:
        if judge or board is not None:
            raise
    others = suite.parts.filter(ability=ability)
    _require_one_scale(others.filter(release=None))
    if others.filter(release=release).exists():
        raise Conflict(_("This ability already has that release."))
    part = suite.parts.create(ability=ability, release=release, judge=judge, board=pinned)
    audit(actor, release.project, "suite.add", suite=suite.pk, part=part.pk)
    return part


def import_results(
    actor: Actor, suite: Suite, uploads: Sequence[Upload], *, ability: str, encoding: str = ""
) -> tuple[Part, list[str]]:
    """They take the place of the ability's earlier import. Returns the warnings too."""
    require_may_change(actor, suite)
    ability = _ability_name(suite, ability)
    if len(uploads) != 1:
        raise Refused(_("Give one file, with a row for each model."))
    imported, warnings = agentbench.read_results(uploads[0], encoding)
    with transaction.atomic():
        lock_site()
        _reload_to_change(actor, suite)
        _require_one_scale(suite.parts.filter(ability=ability).exclude(release=None))
        part, _new = suite.parts.update_or_create(ability=ability, defaults={"imported": imported})
        audit(actor, None, "suite.import", suite=suite.pk, part=part.pk)
    return part, warnings


@transaction.atomic
def remove_part(actor: Actor, suite: Suite, id: int) -> None:
    lock_site()
    _reload_to_change(actor, suite)
    deleted, _by_table = visible_parts(actor, suite).filter(pk=id).delete()
    if not deleted:
        raise NotFound(_("This suite has no part %(id)d.") % {"id": id})
    audit(actor, None, "suite.remove", suite=suite.pk, part=id)


@transaction.atomic
def set_ways(actor: Actor, suite: Suite, model: str, names: Sequence[str]) -> Suite:
    """The model counts with the best score among these names. No names undoes that."""
    lock_site()
    _reload_to_change(actor, suite)
    model = _valid_name(model, 200)
    valid_names = list(dict.fromkeys(_valid_name(name, 200) for name in names))
    suite.ways.pop(model, None)
    taken = {name for other, ways in suite.ways.items() for name in (other, *ways)}
    twice = sorted(taken & {model, *valid_names})
    if valid_names and twice:
        raise Conflict(_("“%(name)s” already counts for another model.") % {"name": twice[0]})
    if valid_names:
        suite.ways[model] = valid_names
    suite.save(update_fields=["ways"])
    audit(actor, None, "suite.ways", suite=suite.pk)
    return suite


def freeze_edition(actor: Actor, suite: Suite, version: str) -> Edition:
    require_may_change(actor, suite)
    require_version_name(version)
    parts = parts_of(actor, suite)
    # Outside the transaction: this reads every score, and nobody should wait for it.
    report = compile_report(actor, suite, parts)
    if not report["models"]:
        raise Refused(_("The suite has no score yet, so there is nothing to report."))
    content = json.dumps(report, ensure_ascii=False, separators=(",", ":"))
    with transaction.atomic():
        lock_site()
        _reload_to_change(actor, suite)
        releases = [part.release for part in parts if part.release]
        for release in releases:
            release.refresh_from_db(fields=["withdrawn_at"])
            if release.withdrawn_at:
                message = _("%(project)s %(version)s is withdrawn; take it out of the suite.")
                raise Conflict(
                    message % {"project": release.project.slug, "version": release.version}
                )
        if suite.editions.filter(version__iexact=version).exists():
            raise Conflict(_("The name “%(name)s” is taken.") % {"name": version})
        sha256 = hashlib.sha256(content.encode()).hexdigest()
        edition = suite.editions.create(
            version=version,
            content=content,
            sha256=sha256,
            notices=notices_in(report),
            created_by=actor.user,
        )
        edition.releases.set(releases)
        audit(actor, None, "suite.freeze", suite=suite.pk, edition=edition.pk)
    return edition


def _reload_to_change(actor: Actor, suite: Suite) -> None:
    suite.refresh_from_db(fields=["ways"])
    require_may_change(actor, suite)


def _valid_name(name: str, most: int) -> str:
    if not name.strip() or len(name) > most or not name.isprintable():
        raise Refused(_("A name is one line of 1 to %(most)d characters.") % {"most": most})
    return name.strip()


def _ability_name(suite: Suite, name: str) -> str:
    """The suite's spelling of the name, if it has such an ability in any case."""
    known = {each.casefold(): each for each in suite.parts.values_list("ability", flat=True)}
    return known.get(name.strip().casefold()) or _valid_name(name, 100)


def _require_one_scale(clashing: QuerySet[Part]) -> None:
    if clashing.exists():
        raise Refused(_("AgentBench has a scale of its own, so it needs an ability of its own."))
