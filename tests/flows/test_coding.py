import json

from playwright.sync_api import expect

from tests.flows.windows import go, press, ready, serious_violations, submit

ITEMS = {
    "python": (
        "def twice(n):\n    return 2 * n\n",
        "def test_twice():\n    assert twice(3) == 6\n",
    ),
    "java": (
        "public class Main { static int twice(int n) { return 2 * n; } }",
        "import org.junit.jupiter.api.*;\n"
        "class MainTest { @Test void twice() { Assertions.assertEquals(6, Main.twice(3)); } }",
    ),
}


def language_on(page):
    return "java" if "in java" in page.content() else "python"


def test_python_and_java_are_written_tested_verified_released_and_scored(product, join):
    cora, ann, violations = join("cora", "curator"), join("ann", "annotator"), []
    rows = ({"id": name, "question": f"Write twice(n) in {name}, please."} for name in ITEMS)
    (product.folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    product.run("ingest", "p", "log.jsonl")
    product.run("route", "p")

    go(ann, "Write")
    press(ann, "Start")
    for _item in ITEMS:
        language = language_on(ready(ann))
        solution, tests = ITEMS[language]
        ann.get_by_text("Correct the question").click()
        ann.get_by_label("Kind of item").select_option("code")
        ann.get_by_label("Programming language").select_option(language)
        ann.get_by_label("Tests", exact=True).fill(tests)
        for text, passed in ((solution.replace("2 *", "3 *"), 0), (solution, 1)):
            ann.get_by_label("Reference solution").fill(text)
            press(ann, "Run the tests")
            expect(ann.locator("[data-kind=code] .trial")).to_contain_text(
                f"The reference must pass Tests passed: {passed} of 1."
            )
        violations += serious_violations(ann)
        submit(ann)

    go(cora, "Verify")
    press(cora, "Start")
    for _item in ITEMS:
        press(cora, "Run the tests")
        expect(cora.locator(".trial")).to_contain_text("Tests passed: 1 of 1.")
        with cora.expect_navigation():
            press(cora, "Accept")
    product.run("set", "create", "p", "first")
    product.run("set", "approve", "p", "first", "--as", "cora")
    product.run("release", "p", "1.0", "--set", "first")

    rows = [
        {"question_id": name, "model_id": "m", "answer": f"```{name}\n{code}\n```"}
        for name, code in [*((n, own[0]) for n, own in ITEMS.items()), ("java", "class Main {}")]
    ]
    (product.folder / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    product.run("record", "p", "answers.jsonl")
    go(cora, "Runs")
    cora.get_by_label("m", exact=True).check()
    press(cora, "Evaluate")
    expect(cora.locator(".job.done")).to_contain_text("Answers scored 2")
    go(cora, "Leaderboard")
    cells = (cora.locator(f".sheet {part} tr > *").all_inner_texts() for part in ("thead", "tbody"))
    figures = dict(zip(*cells, strict=True))
    assert (figures["python pass@1"], figures["java pass@1"]) == ("100.0%", "50.0%")
    assert violations + serious_violations(cora) == []
