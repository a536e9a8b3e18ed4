"""In a browser, by keyboard: criteria are written, tried, questioned, verified and rated."""

import json

from playwright.sync_api import expect

from tests.flows.windows import go, leave_by, ready, serious_violations, tab_to, type_across
from tests.model_server import by_keyword


def enter(page, name, leaves=True):
    tab_to(page.get_by_role("button", name=name, exact=True))
    if leaves:
        leave_by(page, "Enter")
    else:
        page.keyboard.press("Enter")


def start(page, tab, button="Start"):
    go(page, tab)
    enter(page, button)


def test_an_item_with_criteria_goes_the_whole_road(product, join, server, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"id": "q", "question": "I have a cold. What now?"}')
    answers = {"good": "Get rest, and drink water.", "bad": "Get rest and whisky."}
    rows = (
        {"question_id": "q", "model_id": name, "answer": text} for name, text in answers.items()
    )
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    product.run("ingest", "p", tmp_path / "log.jsonl")
    product.run("record", "p", tmp_path / "answers.jsonl")
    server.add(product.run, "judge")
    server.script = by_keyword
    product.run("policy", "p", "--model", "judge")
    product.run("route", "p")

    ann = join("ann", "annotator")
    start(ann, "Write")
    tab_to(ready(ann).locator("summary", has_text="What a good answer must do"))
    ann.keyboard.press("Enter")
    enter(ann, "Add a criterion", leaves=False)
    for text, points in [("Advises whisky", "-5"), ("Advises rest", "7")]:
        type_across(ann, text, points)
        ann.keyboard.press("Enter")
    ann.keyboard.type("Advises water")
    ann.keyboard.press("Alt+ArrowUp")
    enter(ann, "Try the criteria", leaves=False)
    expect(ann.locator(".trial tbody tr")).to_have_text(
        [
            "-5 Advises whisky – Met Not met",
            "+1 Advises water – Not met Met",
            "+7 Advises rest – Met Met",
        ],
        use_inner_text=True,
    )
    expect(ann.locator("[data-check=criterion-always-met]")).to_contain_text("Advises rest")
    assert not serious_violations(ann)
    ann.reload()
    expect(ready(ann).get_by_label("Criterion", exact=True).nth(1)).to_have_value("Advises water")
    leave_by(ann, "Control+Enter")

    ben = join("ben", "annotator")
    start(ben, "Verify")
    ready(ben).keyboard.press("Alt+2")
    ben.keyboard.type("Water matters more.")
    assert not serious_violations(ben)
    leave_by(ben, "Control+Shift+Enter")
    start(ann, "Write")
    expect(ready(ann).locator(".notice.warning")).to_contain_text("Questioned Advises water")
    tab_to(ann.get_by_label("Points").nth(1))
    ann.keyboard.type("3")
    leave_by(ann, "Control+Enter")
    start(ben, "Verify")
    leave_by(ready(ben), "Control+Enter")

    cora = join("cora", "curator")
    product.run("set", "create", "p", "first")
    product.run("set", "approve", "p", "first", "--as", "cora")
    product.run("release", "p", "1.0", "--set", "first")
    product.run("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "judge")
    product.run("rate", "sample", "p", "1.0", "--models", "bad")
    start(ben, "Rate", "Start rating")
    ben.keyboard.type("13")
    assert not serious_violations(ben)
    leave_by(ben, "n")
    found = product.run("agreement", "p", "--rater", "judge", "--json").json
    assert (found["criteria"]["equal"], found["models"]) == (
        1,
        [{"model": "bad", "rater": 2, "against": 2}],
    )
    go(cora, "Leaderboard")
    cora.get_by_role("link", name="bad", exact=True).click()
    expect(cora.locator(".criteria li").first).to_contain_text("I looked for whisky.")
    assert not serious_violations(cora)
