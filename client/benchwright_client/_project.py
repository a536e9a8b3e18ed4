import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchwright_client._client import Client, Json, Progress


class Project:
    """Options have the names that the API gives them, such as `max_drop`."""

    def __init__(self, client: Client, slug: str, *, progress: Progress | None = None) -> None:
        self._client = client
        self._path = f"projects/{quote(slug, safe='')}/"
        self._progress = progress

    def upload(self, stage: str, *paths: str | PathLike[str], **options: Any) -> Json:
        """Send files to a stage such as "ingest", "record" or "adopt", and wait for its result."""
        with ExitStack() as stack:
            files = [
                ("files", (path.name, stack.enter_context(path.open("rb"))))
                for path in map(Path, paths)
            ]
            fields = {
                name: _as_field(value) for name, value in options.items() if value is not None
            }
            reply = self._client._send("POST", f"{self._path}{stage}/", data=fields, files=files)
        return self._result(reply, options)

    def run(self, stage: str, **options: Any) -> Json:
        """Start a stage such as "dedup" or "evaluate", and wait for its result."""
        return self._result(self._client.send("POST", f"{self._path}{stage}/", **options), options)

    def items(self, version: str) -> Iterator[Json]:
        """A release's items, with their references. It takes a curator."""
        return self._client.pages(f"{self._release(version)}items/")

    def submit(
        self,
        version: str,
        model: str,
        answer: Callable[[list[dict[str, str]]], str],
        *,
        keep: str | PathLike[str] | None = None,
    ) -> Json:
        """Have `answer` reply to each question's chat messages, and wait for the scores.

        Each answer is added to the file `keep`, and one that is there is not asked for again.
        """
        answers = _kept_answers(Path(keep)) if keep else {}
        lines = []
        for question in self._client.get(f"{self._release(version)}questions/"):
            text = question.get("prompt", question["question"])
            messages = question.get("messages") or [{"role": "user", "content": text}]
            key = json.dumps([model, messages])
            if key not in answers:
                answers[key] = answer(messages)
                if keep:
                    with Path(keep).open("a", encoding="utf-8") as file:
                        row = {"model": model, "messages": messages, "answer": answers[key]}
                        file.write(f"\n{json.dumps(row)}")
            lines.append(
                json.dumps({"question_id": question["question_id"], "answer": answers[key]})
            )
        sent = self._client._send(
            "POST",
            f"{self._path}submissions/",
            data={"version": version, "model": model},
            files={"files": ("answers.jsonl", "\n".join(lines).encode())},
        )
        return self._client._poll(f"{self._path}submissions/{sent['id']}/", self._progress)

    def gate(self, version: str, *, baseline: str, candidate: str, **options: Any) -> Json:
        """Read its `passed`. It also has `regressed`, and the reports `junit` and `markdown`."""
        path = f"{self._release(version)}gate/"
        return dict(self._client.get(path, baseline=baseline, candidate=candidate, **options))

    def _release(self, version: str) -> str:
        return f"{self._path}releases/{quote(version, safe='')}/"

    def _result(self, reply: Json, options: Json) -> Json:
        """A dry run answers at once, and starts no job."""
        return reply if options.get("dry_run") else self._client.wait(reply, self._progress)


def _as_field(value: Any) -> Any:
    """A mapping, such as `map`, is sent as FIELD=COLUMN for each entry."""
    if isinstance(value, dict):
        return [f"{name}={each}" for name, each in value.items()]
    return value


def _kept_answers(path: Path) -> dict[str, str]:
    """By the model and the messages, so that an answer to a changed question is not reused."""
    answers = {}
    for line in path.read_text("utf-8").split("\n") if path.exists() else []:
        try:
            row = json.loads(line)
        except ValueError:
            # The program was stopped while it wrote this one.
            continue
        answers[json.dumps([row["model"], row["messages"]])] = row["answer"]
    return answers
