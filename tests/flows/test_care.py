"""In a browser: a suggested passage, a conflict that a model finds, a control, and reverifying."""

import json

import pytest
from playwright.sync_api import expect

from tests.flows.windows import go, press, ready, serious_violations, submit

SOURCE = "The copper kettle was invented in Mesopotamia."


@pytest.fixture
def product(product):
    """With the default NLI model, which the other tests turn off."""
    del product.environment["BENCHWRIGHT_NLI_MODEL"]
    return product


def test_a_reference_is_backed_checked_and_verified_again(product, join, tmp_path):
    (tmp_path / "kettles.txt").write_text(SOURCE)
    rows = [
        {"question": "What is 12 squared?", "reference": "It is 144."},
        {"question": "Tell me where the copper kettle comes from."},
    ]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    product.run("ingest", "p", tmp_path / "log.jsonl")
    product.run("route", "p")

    cora = join("cora", "curator")
    go(cora, "Library")
    cora.get_by_label("Files").set_input_files(tmp_path / "kettles.txt")
    press(cora, "Add to the library")
    expect(cora.get_by_text("Added 1")).to_be_visible()

    ann = join("ann", "annotator")
    go(ann, "Write")
    press(ann, "Start")
    expect(ready(ann).get_by_role("region", name="Library")).to_contain_text(SOURCE)
    reference = ann.get_by_label("Reference answer")
    reference.fill("Nobody ever made a kettle of copper.")
    ann.keyboard.press("Alt+1")
    expect(ann.get_by_label("Quote")).to_have_value(SOURCE)
    expect(ann.locator("[data-check=evidence-conflict]")).to_contain_text(SOURCE)
    assert not serious_violations(ann)
    reference.fill("")
    ann.evaluate("""() => {
        const box = document.querySelector("[name=reference]");
        box.dispatchEvent(new InputEvent("beforeinput"));
        box.value = "Mesopotamia is where it";
        box.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste", bubbles: true }));
    }""")
    reference.press_sequentially(" began.")
    submit(ann)
    go(ann, "Verify")
    press(ann, "Start")
    press(ready(ann), "Accept")
    expect(ann.get_by_text("Accepted: ")).to_be_visible()

    go(cora, "Controls")
    press(cora, "Propose controls")
    assert not serious_violations(cora)
    press(cora, "Approve the ticked ones")
    expect(cora.get_by_role("cell", name="In use")).to_be_visible()
    product.run("policy", "p", "--controls", 1)
    ben = join("ben", "annotator")
    go(ben, "Verify")
    press(ben, "Start")
    expect(ready(ben).get_by_text("What is 12 squared?")).to_be_visible()
    assert "144" not in ben.inner_text("main")
    press(ben, "Accept")
    expect(ready(ben).get_by_text("The quote is in the library")).to_be_visible()
    press(ben, "Accept")
    expect(ben.get_by_text("Accepted: Tell me")).to_be_visible()

    # His page would go on asking for its counts once he is no member.
    ben.close()

    go(cora, "Progress")
    expect(cora.get_by_role("cell", name="0 / 1 (")).to_be_visible()
    go(cora, "Members")
    cora.get_by_role("row", name="ben").get_by_role("link", name="Remove").click()
    press(cora, "Remove")
    expect(cora.get_by_text("rest on the word of ben: 1")).to_be_visible()
    press(cora, "Reopen them")
    expect(cora.get_by_text("Reopened: 1.")).to_be_visible()
    written = product.run("queries", "p").rows[1]
    assert written["stage"] == "verify"
    cora.goto(cora.url.replace("progress", f"queries/{written['id']}"))
    expect(cora.get_by_text("Pasted: 77%")).to_be_attached()
