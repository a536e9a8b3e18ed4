"""Ratings as chats, for fine-tuning a judge."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from django.http import FileResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Refused
from benchwright.judging import builtin
from benchwright.judging.raters import CHECKER, HUMAN, is_people
from benchwright.models import Project, Role
from benchwright.text import digest
from curation.inference.judges.model import JudgePromptWriter
from curation.inference.prompts import prompts_of, shipped
from curation.models import Basis, Rating
from evaluation.agreement.ratings import raters_of, require_rater
from evaluation.judges.cases import Rated, is_held_out
from exports.formats.archive import pack
from exports.formats.bundle import json_line
from exports.formats.item import PRIVATE
from exports.models import ReleaseItem

_PARTS = ("train", "validation")


def teachers_of(project: Project) -> list[str]:
    """People and models. The builtin scorer has nothing to teach that it cannot do itself."""
    local = {builtin.NAME, CHECKER, *project.fitted_judges.values_list("name", flat=True)}
    return [name for name in raters_of(project) if name not in local]


def write_training_data(
    actor: Actor, project: Project, folder: Path, raters: Sequence[str] = ()
) -> dict[str, Any]:
    """With no `raters`, the mean of people and every model."""
    require(actor, project, Role.CURATOR)
    known = teachers_of(project)
    for name in raters:
        require_rater(name, known)
    raters = raters or [name for name in known if name == HUMAN or not is_people(name)]
    paths = {part: folder / f"{part}.jsonl" for part in _PARTS}
    counts = Counter[str]()
    if taken := [path for path in paths.values() if path.exists()]:
        raise Refused(f"{taken[0]} exists; choose another folder.")
    with tempfile.TemporaryFile() as train, tempfile.TemporaryFile() as validation:
        files: dict[str, IO[bytes]] = {"train": train, "validation": validation}
        for part, chat in _chats(project, list(dict.fromkeys(raters))):
            files[part].write(f"{json_line(chat)}\n".encode())
            counts[part] += 1
        if not counts:
            raise Refused(_("No person or model has rated an answer whose text is here."))
        written: list[Path] = []
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for part, file in files.items():
                file.seek(0)
                with paths[part].open("xb") as out:
                    written.append(paths[part])
                    out.writelines(file)
        except OSError as error:
            # Half of the data would pass for all of it.
            for path in written:
                path.unlink()
            raise Refused(f"Cannot write to {folder}: {error.strerror}.") from error
    sizes = {part: counts[part] for part in _PARTS}
    audit(actor, project, "judge.data", **sizes)
    return {**sizes, "files": [path.name for path in paths.values()]}


def download_training_data(actor: Actor, project: Project, raters: Sequence[str]) -> FileResponse:
    with tempfile.TemporaryDirectory() as folder:
        names = write_training_data(actor, project, Path(folder), raters)["files"]
        archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        paths = [Path(folder, name) for name in names]
        pack(archive, ((path.name, path.stat().st_size, path.open("rb")) for path in paths))
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=f"{project.slug}-judge-data.zip")


def _chats(project: Project, raters: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    briefing = JudgePromptWriter(prompts_of(project))
    private = ReleaseItem.objects.filter(release__project=project, split=PRIVATE)
    secret = set(private.values_list("query", flat=True))
    seen = set()
    for rater in raters:
        for chunk in Rated(project, rater).chunks():
            ratings = Rating.objects.in_bulk([mark.rating for _case, mark in chunk])
            for case, mark in chunk:
                if {case.query.pk, case.query.duplicate_of_id} & secret:
                    continue
                rating = ratings[mark.rating]
                shown = case.without_reference() if rating.basis == Basis.WITHHELD else case
                brief = briefing.prompt_for(shown.query, case.answer.text)
                reply = rating.reasons
                if rating.prompt and rating.prompt != briefing.versions(brief.language):
                    # It answers a prompt that the project no longer has.
                    continue
                if not rating.prompt:
                    # It has one score, so the prompt must ask for no more. A remark that goes
                    # with another score than the mean would teach a contradiction.
                    brief = replace(
                        brief, template=shipped(f"score.{brief.language}"), dimensions=[]
                    )
                    fitting = abs(rating.score / rating.max_score * 10 - mark.score) <= 1
                    reply = f"{reply * fitting}\n{brief.verdict(max(1, round(mark.score)))}".strip()
                messages = [*brief.messages.as_dicts(), {"role": "assistant", "content": reply}]
                key = digest(messages)
                if key not in seen:
                    seen.add(key)
                    yield _PARTS[is_held_out(case)], {"messages": messages}
