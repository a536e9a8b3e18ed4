"""The logs of tests/cases/logs, from their files to the rows that `queries` prints."""

import csv
import io
import json
from pathlib import Path

import pytest

from benchwright.access import COMMAND_LINE
from benchwright.jobs.actions import start_job
from curation.ingest.options import IngestOptions
from curation.sources.uploads import from_paths, store
from tests.curation.test_readers import read
from tests.support import finish_jobs

LOGS = Path(__file__).parents[1] / "cases/logs"
# Made by 0.1.0's own code from those files.
OLD_FINGERPRINTS = json.loads((LOGS.parents[1] / "upgrading/chats-0.1.0.json").read_text())
CATS = "Why do cats purr when they are hurt?"
KETTLE = "How do I descale a copper kettle?"
QUESTIONS = {
    **{path.name: [CATS, KETTLE] for path in LOGS.iterdir()},
    "context.jsonl": [
        *["Can I get a refund? I booked three days ago."] * 2,
        "What is wrong with this chart?",
        "Summarise the termination clause.",
        "Prove that there are infinitely many primes of the form 4k+3.",
        "The indemnity survives termination",
        "Time flies like an arrow",
        "Where is my order?",
    ],
    "litellm-one-conversation.jsonl": [
        CATS,
        "And how do I descale a copper kettle?",
        "Which planet has the longest day?",
    ],
    "langfuse-traces.csv": [
        *(CATS, KETTLE, "Is tin magnetic?", "Is lead magnetic?"),
        *("铜壶怎么除垢？", "Is zinc magnetic?"),
    ],
}


def as_saved(name):
    """The file's text, as it is and as other programs save it."""
    text = (LOGS / name).read_text("utf-8")
    yield from (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r"))
    for separator in ";\t" if name.endswith(".csv") else "":
        out = io.StringIO()
        csv.writer(out, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
        yield out.getvalue()


@pytest.mark.parametrize("name", sorted(QUESTIONS))
def test_each_log_gives_its_questions_however_it_is_saved(name):
    clean, *others = (
        [row for row in read(text) if not isinstance(row, int)] for text in as_saved(name)
    )
    assert [row.content.question for row in clean] == QUESTIONS[name]
    assert not any(row.notes for row in clean)
    assert others == [clean] * len(others)


def test_requests_keep_their_history_and_their_flags(cli, project, cora):
    cli("ingest", "p", LOGS / "context.jsonl")
    assert cli("dedup", "p", "--fast", "--json").json["merged"] == 0
    rows = {row["source_id"]: row for row in cli("queries", "p").rows}
    assert [row["dropped"] for row in rows.values()] == [None] * 8
    assert [each["role"] for each in rows["fs1"]["history"]] == ["system", "user", "assistant"]
    flagged = {name: row["flags"] for name, row in rows.items() if row["flags"]}
    held = ["attachment-missing"]
    assert flagged == {"img1": held, "file1": held, "tool1": ["uses-tools"]}

    routed = cli("route", "p", "--json").json
    assert routed["routed"] == 6
    assert "had an attachment were not routed: 2" in " ".join(routed["warnings"])
    assert "Held back for an attachment: 2" in cora.page("/p/p/route/")
    # An edit is no decision.
    image = rows["img1"]["id"]
    cora.patch(f"queries/{image}/", revision=1, reference="Its axis.")
    assert cli("route", "p", "--json").json["routed"] == 0
    cora.post(f"findings/{project.findings.get(query=image).pk}/dismiss/", 204)
    assert cli("route", "p", "--json").json["routed"] == 1
    waiting = cora.get("projects/p/queries/?state=attachment")["results"]
    assert [row["source_id"] for row in waiting] == ["file1"]


def import_as_the_first_release(project, names, all_turns):
    """A job that 0.1.0 queued has no `turns` among its options."""
    how = IngestOptions(uploads=[], all_turns=all_turns).for_reader()
    del how["turns"]
    with from_paths([str(LOGS / name) for name in names]) as uploads:
        files = [store(project, upload) for upload in uploads]
    start_job(COMMAND_LINE, project, "ingest", {"files": files, "how": how, "limit": None})
    finish_jobs()


@pytest.mark.parametrize("way", OLD_FINGERPRINTS)
def test_a_file_that_the_first_release_imported_adds_nothing_again(way, cli, project):
    old = OLD_FINGERPRINTS[way]
    import_as_the_first_release(project, old, all_turns=way == "all_turns")
    stored = list(project.queries.values_list("fingerprint", flat=True))
    assert stored == [fingerprint for each in old.values() for fingerprint in each]

    for options in ([], ["--all-turns"]) if way == "all_turns" else [[]]:
        again = cli("ingest", "p", *(LOGS / name for name in old), *options, "--json").json
        assert again["added"] == 0
        assert "without their conversation" in " ".join(again["warnings"])

    source = project.sources.get(name="context.jsonl", added__gt=0)
    cli("source", "undo", "p", source.pk)
    assert cli("ingest", "p", LOGS / "context.jsonl", "--json").json["added"] == 8


def test_a_later_call_is_not_taken_for_the_first_turn_that_it_repeats(cli, project, file):
    import_as_the_first_release(project, ["context.jsonl"], all_turns=False)
    calls = (LOGS / "litellm-one-conversation.jsonl").read_text().splitlines()
    for call in calls:
        # With no id, 0.1.0 would have given all three one fingerprint.
        row = {"messages": json.loads(call)["proxy_server_request"]["messages"]}
        assert cli("ingest", "p", file([row]), "--json").json["added"] == 1


def test_every_turn_of_real_conversations_has_what_came_before_it(cli, project, data):
    log = data / "queries/sharegpt-zh.jsonl"
    assert cli("ingest", "p", log, "--json").json["added"] == 100
    assert cli("ingest", "p", log, "--turns", "all", "--json").json["added"] == 123
    rows = cli("queries", "p").rows
    orphans = [row for row in rows if row["question"] == "请继续。" and not row["history"]]
    assert any(row["question"] == "请继续。" for row in rows)
    assert not orphans
    cli("ingest", "p", log, "--turns", "last", "--all-turns", status=(1, 2))


def read_row(row):
    (found,) = read(json.dumps(row))
    return found


def said(role, content, **more):
    return {"role": role, "content": content, **more}


FLAT = {
    "llm.input_messages.0.message.role": "system",
    "llm.input_messages.0.message.content": "Be brief.",
    "llm.input_messages.1.message.role": "user",
    "llm.input_messages.1.message.content": CATS,
}
TYPED = [{"key": key, "value": {"stringValue": value}} for key, value in FLAT.items()]
SPANS = [{"name": "GET /", "attributes": []}, {"name": "chat", "attributes": TYPED}]


@pytest.mark.parametrize(
    "row",
    [
        {"instructions": "Be brief.", "input": CATS},
        {"config": {"system_instruction": "Be brief."}, "contents": [{"parts": [{"text": CATS}]}]},
        {"messages": [said("user", CATS), said("system", "Be brief.")]},
        {"attributes": FLAT},
        {"resourceSpans": [{"scopeSpans": [{"spans": SPANS}]}]},
    ],
)
def test_a_system_prompt_is_kept_wherever_it_stands(row):
    content = read_row(row).content
    assert (content.history, content.question) == ([said("system", "Be brief.")], CATS)


def test_escapes_and_reasoning_are_not_kept_in_a_history():
    escaped = json.dumps({"note": "电话13812345678"})
    call = {"function": {"name": "find", "arguments": escaped}}
    messages = [said("assistant", "<think>Hm.</think>", tool_calls=[call]), said("tool", escaped)]
    history = read_row({"messages": [*messages, said("user", CATS)]}).content.history
    readable = '{"note": "电话13812345678"}'
    assert [each["content"] for each in history] == [f"[Tool call] find({readable})", readable]


def test_what_is_no_whole_chat_is_rejected_or_warned_of():
    good = json.dumps({"input": CATS})
    embedding = json.dumps({"model": "text-embedding-3-small", "input": "A chunk."})
    assert read(f"{good}\n{embedding}")[1] == 2
    cut = read_row({"traceId": "a", "input": '[{"role": "user", "content": "Why do'})
    assert "raw JSON" in cut.notes[0]
    assert "lacks it" in read_row({"previous_response_id": "a", "input": "And then?"}).notes[0]
