import json

from playwright.sync_api import expect

from tests.flows.windows import go, leave_by, press, ready, serious_violations

CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome"}
ITEMS = [
    *(("Places", f"What is the capital of {land}?", city) for land, city in CAPITALS.items()),
    ("Sums", "What is 2 plus 2?", "4"),
    ("Colours", "What colour is grass?", "Green"),
]
LOCAL = {"smol": "HuggingFaceTB/SmolLM2-135M-Instruct", "flan": "google/flan-t5-small"}


def release(product, curator):
    """Made in the product: ingested, verified by a person, approved and cut."""
    rows = (dict(zip(("category", "question", "reference"), row, strict=True)) for row in ITEMS)
    (product.folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    product.run("ingest", "p", "log.jsonl")
    product.run("route", "p")
    go(curator, "Verify")
    press(curator, "Start")
    for _item in ITEMS:
        with ready(curator).expect_navigation():
            press(curator, "Accept")
    product.run("set", "create", "p", "first")
    product.run("set", "approve", "p", "first", "--as", "cora")
    product.run("release", "p", "1.0", "--set", "first")


def submit(page, rows):
    content = "\n".join(map(json.dumps, rows)).encode()
    upload = {"name": "answers.jsonl", "mimeType": "application/json", "buffer": content}
    page.get_by_label("Files").set_input_files(upload)
    press(page, "Submit")


def test_local_models_submit_leaderboard_rate_and_agreement(product, join):
    cora, ann, violations = join("cora", "curator"), join("ann", "annotator"), []
    release(product, cora)
    for name, id in LOCAL.items():
        product.run("model", "add", name, "--local", id, "--max-tokens", 12)
    go(cora, "Runs")
    for name in LOCAL:
        cora.get_by_label(name).check()
    press(cora, "Evaluate")
    expect(cora.locator(".job.done")).to_contain_text("Answers scored 10, unscored 0.")
    violations += serious_violations(cora)

    go(ann, "Submissions")
    with ann.expect_download() as download:
        ann.get_by_role("link", name="1.0").click()
    questions = map(json.loads, download.value.path().read_text().splitlines())
    truth = {question: reference for _category, question, reference in ITEMS}
    rows = [row | {"model_id": "mine", "answer": truth[row["question"]]} for row in questions]
    submit(ann, rows[1:])
    expect(ann.get_by_role("alert")).to_contain_text(f"Missing ids: {rows[0]['question_id']}.")
    submit(ann, rows)
    expect(ann.locator(".figures dd").first).to_have_text("10.00")
    violations += serious_violations(ann)

    go(cora, "Leaderboard")
    expect(cora.locator(".scores tbody th").first).to_contain_text("mine")
    expect(cora.locator(".radar .series")).to_have_count(3)
    violations += serious_violations(cora)
    cora.locator(".heat td a").first.click()
    expect(cora.locator(".reply").first).to_contain_text("It is the reference")

    go(cora, "Rate")
    cora.get_by_role("link", name="Sample answers").click()
    press(cora, "Open rating tasks")
    press(cora, "Start rating")
    violations += serious_violations(cora)
    for _task in range(15):
        question, answer = cora.inner_text(".question"), cora.inner_text(".reference")
        assert not any(name in cora.inner_text("main") for name in (*LOCAL, "mine", "builtin"))
        leave_by(cora, "9" if truth[question].lower() in answer.lower() else "2")
    expect(cora.get_by_text("There is nothing for you to rate.")).to_be_visible()

    go(cora, "Judges")
    row = cora.get_by_role("row", name="builtin").first
    assert float(row.locator("td").first.inner_text()) > 0.5
    expect(cora.locator(".scatter").first.locator("circle")).to_have_count(3)
    assert violations + serious_violations(cora) == []
