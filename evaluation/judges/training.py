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
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project, Role
from benchwright.text import digest
from curation.inference.judges.cases import Case
from curation.inference.judges.model import JudgePromptWriter
from curation.inference.prompts import prompts_of, shipped
from curation.models import Basis, Rating
from evaluation.agreement.ratings import raters_of, require_rater
from evaluation.judges.cases import RatedCases, is_held_out
from exports.formats.archive import pack
from exports.formats.bundle import json_line
from exports.formats.item import PRIVATE
from exports.models import ReleaseItem

_PARTS = ("train", "validation")


def training_raters(project: Project) -> list[str]:
    """The people and models whose ratings a judge can learn from. Not the builtin scorer."""
    local = {builtin.NAME, CHECKER, *project.fitted_judges.values_list("name", flat=True)}
    return [name for name in raters_of(project) if name not in local]


def write_training_data(
    actor: Actor, project: Project, folder: Path, raters: Sequence[str] = ()
) -> dict[str, Any]:
    """With no `raters`, the mean of people and every model."""
    require(actor, project, Role.CURATOR)
    known = training_raters(project)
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
    """Each chat with its part, "train" or "validation". Private items are left out."""
    writer = JudgePromptWriter(prompts_of(project))
    private_items = ReleaseItem.objects.filter(release__project=project, split=PRIVATE)
    private = set(private_items.values_list("query", flat=True))
    seen = set()
    for rater in raters:
        for chunk in RatedCases(project, rater).chunks():
            ratings = Rating.objects.in_bulk([latest.rating for _case, latest in chunk])
            for case, latest in chunk:
                if {case.query.pk, case.query.duplicate_of_id} & private:
                    continue
                messages = _messages(writer, case, ratings[latest.rating], latest.score)
                key = digest(messages)
                if messages and key not in seen:
                    seen.add(key)
                    yield "validation" if is_held_out(case) else "train", {"messages": messages}


def _messages(
    writer: JudgePromptWriter, case: Case, rating: Rating, score: float
) -> list[dict[str, str]]:
    """Empty if the rating answers a prompt that the project no longer has.

    `score` is out of 10. For people it is their mean, and `rating` is the newest of theirs.
    """
    if rating.verdicts:
        # It is a checklist, and no grade that the prompt would ask for.
        return []
    shown = case.without_reference() if rating.basis == Basis.WITHHELD else case
    prompt = writer.prompt_for(shown.query, case.answer.text)
    if rating.prompt:
        if rating.prompt != writer.versions(prompt.language):
            return []
        reply = rating.reasons
    else:
        # It has one score and no dimensions, so the prompt must ask for no more.
        prompt = replace(prompt, template=shipped(f"score.{prompt.language}"), dimensions=[])
        # A comment that goes with another score than the mean would teach a contradiction.
        agrees = abs(rating.score / rating.max_score * HIGHEST - score) <= 1
        comment = rating.reasons if agrees else ""
        reply = f"{comment}\n{prompt.verdict(max(1, round(score)))}".strip()
    return [*prompt.messages.as_dicts(), {"role": "assistant", "content": reply}]
