"""Adding, replacing and removing a project's documents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from annotation.checks.evidence import QuoteGone
from annotation.checks.runner import CheckRunner, in_scope
from annotation.evidence.library import cited_document
from annotation.library.documents import read_documents
from annotation.library.job import KIND
from annotation.library.passages import passages_of
from annotation.models import Document, Passage
from benchwright.access import Actor, audit, require, require_not_archived
from benchwright.chunks import chunked, chunked_values
from benchwright.database.locks import lock_project
from benchwright.errors import NotFound, Refused
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from benchwright.notices import Notice, sentences
from benchwright.text import opening
from curation.models import Finding, IntakeRules
from curation.privacy.redaction import PatternTooSlow
from curation.privacy.rules import redactor_of
from curation.sources.uploads import Upload

_MOST_NAMED = 10


@dataclass
class Addition:
    # In the files: added, replaced or unchanged.
    documents: int = 0
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    # The queries with a quote that a replaced document no longer has.
    flagged: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Text(NamedTuple):
    text: str
    redacted: list[str]


def add_documents(actor: Actor, project: Project, uploads: Sequence[Upload]) -> Addition:
    """One of the same name is replaced. If any file is refused, nothing is added.

    They can be found by their words at once, and by meaning after `start_embedding`.
    """
    require(actor, project, Role.CURATOR)
    require_not_archived(project)
    result = Addition()
    texts = _read(project, uploads, result.warnings)
    result.documents = len(texts)
    changed = []
    replaced = []
    for names in chunked(texts, 100):
        stored = {each.name: each for each in project.documents.filter(name__in=names)}
        new = [
            name for name in names if name not in stored or stored[name].text != texts[name].text
        ]
        # Cutting takes a while, so it is done before the transaction blocks other writers.
        passages = {name: _passages(name, texts[name].text) for name in new}
        with transaction.atomic():
            lock_project(project)
            for name in new:
                _save(project, name, texts[name], passages[name])
            if new:
                audit(actor, project, "library.add", documents=len(new))
        changed += new
        replaced += [name for name in new if name in stored]
    result.replaced = len(replaced)
    if replaced:
        listed = ", ".join(opening(name) for name in replaced[:_MOST_NAMED])
        more = ", …" if len(replaced) > _MOST_NAMED else ""
        result.warnings.append(Notice("These were replaced: %(names)s.", names=listed + more))
    result.added = len(changed) - result.replaced
    result.unchanged = len(texts) - len(changed)
    result.flagged = _check_quotes(project, set(changed))
    return result


def start_embedding(actor: Actor, project: Project) -> Job:
    return start_job(actor, project, KIND.name, {})


def find_document(project: Project, name: str) -> Document:
    document = project.documents.filter(name=name).first()
    if document is None:
        raise NotFound(_("The library has no document “%(name)s”.") % {"name": name})
    return document


def remove_document(actor: Actor, document: Document) -> list[int]:
    """Returns the queries that quote it, which are flagged."""
    project = document.project
    with transaction.atomic():
        lock_project(project)
        require(actor, project, Role.CURATOR)
        audit(actor, project, "library.remove", document=document.pk)
        document.delete()
    return _check_quotes(project, {document.name})


def _read(project: Project, uploads: Sequence[Upload], warnings: list[str]) -> dict[str, _Text]:
    redactor = redactor_of(IntakeRules.of(project))
    texts: dict[str, _Text] = {}
    refusals = []
    for upload in uploads:
        try:
            contents = read_documents(upload.file, upload.name)
            for name, text in contents.texts.items():
                kinds: set[str] = set()
                if redactor:
                    name = redactor.redact(name, kinds)[:200]
                    text = redactor.redact(text, kinds)
                if name in texts and texts[name].text != text:
                    raise Refused(Notice("Two documents are named “%(name)s”.", name=name))
                texts[name] = _Text(text, sorted(kinds))
        except Refused as refusal:
            refusals.append(str(refusal))
        except PatternTooSlow as cause:
            refusals.append(Notice("%(name)s: %(cause)s.", name=upload.name, cause=str(cause)))
        else:
            warnings += contents.warnings
    if refusals:
        raise Refused(sentences(*refusals, Notice("Nothing was added.")))
    return texts


def _passages(name: str, text: str) -> list[Passage]:
    # Imported here, so that other commands do not load NumPy.
    from annotation.library.index import terms_of

    return [Passage(text=each, terms=terms_of(f"{name} {each}")) for each in passages_of(text)]


def _save(project: Project, name: str, text: _Text, passages: list[Passage]) -> None:
    fields = {**text._asdict(), "characters": len(text.text), "embedded_with": ""}
    document, created = project.documents.update_or_create(name=name, defaults=fields)
    if not created:
        document.version += 1
        document.save(update_fields=["version"])
        document.passages.all().delete()
    for passage in passages:
        passage.document = document
    Passage.objects.bulk_create(passages, batch_size=200)


def _check_quotes(project: Project, names: Collection[str]) -> list[int]:
    """Check the references that cite these documents. Returns those with a quote that is gone."""
    as_text = Cast("revision__evidences", TextField())
    citing = in_scope(project, {}).alias(cited=as_text).filter(cited__contains="library:")
    ids = [
        pk
        for pk, evidences in chunked_values(citing, "revision__evidences")
        if any(cited_document(evidence["url"]) in names for evidence in evidences)
    ]
    check_runner = CheckRunner(project)
    flagged: set[int] = set()
    for chunk in chunked(ids, 20):
        with transaction.atomic():
            lock_project(project)
            check_runner.check_again(citing.filter(pk__in=chunk).select_related("revision"))
        gone = Finding.objects.filter(query__in=chunk, name=QuoteGone.name).open()
        flagged.update(gone.values_list("query", flat=True))
    return sorted(flagged)
