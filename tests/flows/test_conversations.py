"""Real conversations, from their file through the editor to an export."""

import json

from playwright.sync_api import expect

from tests.flows.windows import go, press, ready, serious_violations, submit


def test_conversations_are_scored_trimmed_verified_and_exported(product, join, data, tmp_path):
    log = data / "conversations/multichallenge.jsonl"
    rows = map(json.loads, log.read_bytes().splitlines())
    logged = {row["QUESTION_ID"]: row["CONVERSATION"] for row in rows}
    # Without its criteria, a question needs a writer.
    assert product.run("ingest", "p", log, "--map", "criteria=", "--json").json["added"] == 137
    answers = data / "conversations/multichallenge-answers.jsonl"
    product.run("record", "p", answers)
    models = {json.loads(line)["model_id"] for line in answers.read_bytes().splitlines()}
    scored = product.run("difficulty", "p", "--models", ",".join(models), "--json").json
    assert scored["kept"] + scored["dropped"] == 137
    product.run("route", "p", "--limit", 1)
    (query,) = (row for row in product.run("queries", "p").rows if row["stage"] == "write")
    *history, asked = logged[query["source_id"]]
    assert (query["history"], query["question"]) == (history, asked["content"])

    ann = join("ann", "annotator")
    go(ann, "Write")
    press(ann, "Start")
    turns = ready(ann).locator(".transcript .said > li")
    expect(turns).to_have_count(len(history))
    expect(turns.first).to_be_visible()
    expect(turns.last).to_be_in_viewport()
    expect(ann.get_by_role("region", name="The question")).to_be_in_viewport()
    assert not serious_violations(ann)
    ann.get_by_label("Reference answer").fill("It keeps to what the user said at first.")
    ann.get_by_text("Correct the question").click()
    ann.locator("[data-remove-message]").last.click()
    ann.get_by_role("button", name="Add a message").click()
    ann.keyboard.type("A shorter reply.")
    expect(ann.locator("#editor [data-status=saved]")).to_be_visible()
    ann.reload()
    expect(ann.locator(".message-row textarea").last).to_have_value("A shorter reply.")
    submit(ready(ann))

    cora = join("cora", "curator")
    go(cora, "Verify")
    press(cora, "Start")
    expect(ready(cora).locator(".transcript")).to_contain_text("A shorter reply.")
    press(cora, "Accept")
    expect(cora.get_by_text("Accepted: ")).to_be_visible()
    product.run("set", "create", "p", "s")
    product.run("set", "approve", "p", "s", "--as", "cora")
    product.run("release", "p", "1.0", "--set", "s")
    product.run("export", "p", "1.0", "--format", "inspect", "--out", tmp_path / "out")
    sample = json.loads((tmp_path / "out/test.jsonl").read_bytes())
    shorter = {"role": "assistant", "content": "A shorter reply."}
    assert sample["input"] == [*history[:-1], shorter, asked]
