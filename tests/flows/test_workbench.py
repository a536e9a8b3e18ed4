import json

import pytest
from playwright.sync_api import expect

from tests.flows.windows import (
    PASSWORD,
    leave_by,
    press,
    ready,
    serious_violations,
    tab_to,
    type_across,
)

SCRIPT = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture
def routed(product, join):
    def route(*rows):
        rows = [{"question": row} if isinstance(row, str) else row for row in rows]
        (product.folder / "log.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in rows))
        product.run("ingest", "p", "log.jsonl")
        product.run("route", "p")

    return route


@pytest.fixture
def ann(routed, join):
    """With the first of two write tasks open."""
    routed("Why is the sky blue?", "Why is grass green?")
    return start(join("ann", "annotator"), "write")


def start(page, kind):
    page.goto(f"/p/p/{kind}/")
    expect(page.get_by_role("button", name="Start")).to_be_focused()
    leave_by(page, "Enter")
    return ready(page)


def box(page):
    return page.get_by_role("textbox", name="Reference answer")


def wait_until(page, status):
    expect(page.locator(f"[data-status={status}]")).to_be_visible()


def another_tab(page, path=None):
    tab = page.context.new_page()
    tab.goto(path or page.url)
    return tab


def first_query(product):
    return product.run("queries", "p").rows[0]


def test_write_verify_revise_and_adjudicate_by_keyboard_alone(product, join, ann):
    ben, cora = join("ben", "annotator"), join("cora", "curator")
    type_across(
        ann, "Oceans reflect.", "", "https://example.org/sky\n", "Short waves scatter most."
    )
    leave_by(ann, "Control+Enter")
    expect(ann.locator(".question")).to_have_text("Why is grass green?")

    start(ben, "verify")
    assert "ann" not in ben.locator("main").inner_text().split()
    ben.keyboard.type("Name the effect.")
    leave_by(ben, "Control+Shift+Enter")

    tab_to(ready(ann).get_by_role("textbox", name="Why you cannot do this one"))
    type_across(ann, "No botany.", "")
    leave_by(ann, "Enter")
    expect(ready(ann).locator(".notice.warning")).to_contain_text("Name the effect.")
    ann.keyboard.press("Control+a")
    ann.keyboard.type("Short waves scatter most.")
    leave_by(ann, "Control+Enter")

    start(ben, "verify").keyboard.type("Still no name.")
    tab_to(ben.get_by_role("button", name="Reject"))
    leave_by(ben, "Enter")

    start(cora, "adjudicate")
    earlier, later = cora.locator(".versions > section").all()
    expect(earlier).to_contain_text("Name the effect.")
    expect(later).to_contain_text("Still no name.")
    assert earlier.bounding_box()["y"] == later.bounding_box()["y"]
    leave_by(cora, "Control+Enter")
    query = first_query(product)
    assert (query["stage"], query["reference"]) == ("verified", "Short waves scatter most.")


def test_text_survives_a_tab_closed_before_it_is_saved(ann, problems):
    path = ann.url
    ann.context.set_offline(True)
    # The fold of the criteria lies between the reference and its evidence.
    type_across(ann, "Scattering.", "", "https://example.org/", "Short waves.")
    wait_until(ann, "offline")
    ann.close()
    ann.context.set_offline(False)
    tab = another_tab(ann, path)
    expect(box(tab)).to_have_value("Scattering.")
    expect(tab.get_by_label("Quote", exact=True)).to_have_value("Short waves.")
    wait_until(tab, "saved")
    # As on another device.
    tab.evaluate("localStorage.clear()")
    expect(box(another_tab(tab))).to_have_value("Scattering.")
    problems[:] = [each for each in problems if "ERR_INTERNET_DISCONNECTED" not in each]


def test_unsent_text_is_saved_though_its_task_has_passed_on(product, ann, problems):
    path = ann.url
    ann.context.set_offline(True)
    ann.keyboard.type("Typed offline.")
    ann.close()
    ann.context.set_offline(False)
    product.run("task", "release", "p", path.split("/")[-2])
    expect(another_tab(ann, path).locator("main table")).to_contain_text("Typed offline.")
    problems[:] = [each for each in problems if "ERR_INTERNET_DISCONNECTED" not in each]


def test_a_new_question_is_checked_as_it_is_typed_and_leaves_no_draft(ann):
    ann.goto("/p/p/questions/")
    ready(ann).keyboard.type("What is a half?")
    box(ann).fill("$\\frac{1$")
    expect(ann.locator("[data-check=broken-tex]")).to_be_visible()
    leave_by(ann, "Control+Enter")
    expect(box(ready(ann))).to_have_value("")
    assert ann.evaluate("localStorage.length") == 0


def test_text_survives_an_expired_login(product, ann, problems):
    # The CSRF cookie outlives a login. Without it, the checks made while typing would get 403.
    ann.context.clear_cookies(name="benchwright_session")
    ann.keyboard.type("Scattering.")
    ann.keyboard.press("Control+Enter")
    with ann.expect_popup() as opened:
        ann.get_by_role("link", name="Sign in, in a new tab").click()
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.locator("[name=username]").fill("ann")
    leave_by(opened.value, "Enter")
    leave_by(ann, "Control+Enter")
    assert first_query(product)["reference"] == "Scattering."
    problems[:] = [each for each in problems if "status of 401" not in each]


def test_two_tabs_show_both_texts_and_overwrite_neither(product, ann, problems):
    tab = ready(another_tab(ann))
    box(ann).fill("From the first.")
    wait_until(ann, "saved")
    box(tab).fill("From the second.")
    expect(tab.locator("[data-other]")).to_have_text("From the first.")
    expect(tab.locator("[data-mine]")).to_have_text("From the second.")
    tab.keyboard.press("Control+Enter")
    expect(tab.locator("[data-compare]")).to_be_focused()
    assert (
        "From the first."
        in product.sql("SELECT CAST(content AS text) FROM annotation_autosave")[0][0]
    )
    press(tab, "Keep both")
    leave_by(tab, "Control+Enter")
    assert first_query(product)["reference"] == "From the second.\n\nFrom the first."

    box(ann).fill("Too late.")
    expect(ann.get_by_text("You have already submitted this task")).to_be_visible()
    expect(box(ann)).to_have_value("Too late.")
    sent = []
    ann.on("request", lambda request: request.method == "PUT" and sent.append(request.url))
    for _visit in range(2):
        ann.goto("/p/p/write/")
        expect(ann.locator("[data-refused]")).to_contain_text("Too late.")
    assert sent == []
    press(ann, "Discard")
    assert ann.evaluate("localStorage.length") == 0
    problems[:] = [each for each in problems if "status of 409" not in each]


def test_the_shortcut_waits_for_an_input_method(product, ann):
    method = ann.context.new_cdp_session(ann)
    ann.keyboard.insert_text("瑞利")
    method.send("Input.imeSetComposition", {"text": "san", "selectionStart": 3, "selectionEnd": 3})
    ann.keyboard.press("Control+Enter")
    wait_until(ann, "saved")
    assert first_query(product)["stage"] == "write"
    method.send("Input.insertText", {"text": "散射"})
    leave_by(ann, "Control+Enter")
    assert first_query(product)["reference"] == "瑞利散射"


def test_the_preview_and_the_checks_follow_the_typing(product, routed, join):
    routed({"id": "1", "question": "How tall is the tower?"})
    answer = {"question_id": "1", "model_id": "m", "answer": "The tower is 300 metres tall."}
    (product.folder / "answers.jsonl").write_text(json.dumps(answer))
    product.run("record", "p", "answers.jsonl")
    product.run("policy", "p", "--blocking", "evidence-conflict")
    ann = start(join("ann", "annotator"), "write")
    ann.get_by_text("What models answered").click()
    press(ann, "Start from this")
    ann.keyboard.type("\n\n$\\frac{a}{b}$ **so**\n```python\nimport os\n```")
    ann.get_by_label("Quote", exact=True).fill("The tower stands 330 m tall.")
    preview = ann.get_by_role("region", name="Preview")
    for part in (".katex .mfrac", "strong", "pre span"):
        expect(preview.locator(part).first).to_be_visible()
    expect(ann.locator("[data-check=evidence-conflict] mark")).to_have_text("300 metres")
    leave_by(ann, "Control+Enter")
    expect(ready(ann).get_by_role("alert").first).to_contain_text("Mend this first")
    ann.get_by_label("Dismiss: The evidence says otherwise").fill("No aerial.")
    leave_by(ann, "Control+Enter")
    assert product.sql("SELECT started_from FROM curation_revision ORDER BY id")[-1] == ("model:m",)


def test_maths_keeps_its_place_and_a_phone_shows_warnings_above_submit(product, ann, problems):
    ann.set_viewport_size({"width": 390, "height": 800})
    sentence = r"Let $x$ be $\text{any}\ n$, so $x^2 \ge 0$ holds."
    box(ann).fill(f"{sentence}\n\n|a|b|\n|-|-|\n|$|x|$|$\\ce{{H2O}}$|\n\n$\\frac{{1$")
    preview = ann.get_by_role("region", name="Preview")
    expect(preview.locator("td .katex")).to_have_count(2)
    line = preview.locator(".prose > p").first
    line_height = line.evaluate("each => parseFloat(getComputedStyle(each).lineHeight)")
    assert line.bounding_box()["height"] < 1.5 * line_height
    warning = ann.locator("[data-check=broken-tex]")
    submit = ann.get_by_role("button", name="Submit")
    assert warning.bounding_box()["y"] < submit.bounding_box()["y"]
    assert ann.evaluate("document.documentElement.scrollWidth") == 390
    assert serious_violations(ann) == []

    product.run("member", "remove", "p", "ann")
    box(ann).fill("Typed after leaving.")
    wait_until(ann, "gone")
    assert ann.locator(".trouble:visible").bounding_box()["y"] < submit.bounding_box()["y"]
    ann.close()
    problems[:] = [each for each in problems if "404" not in each]


def test_a_verdict_outlasts_a_new_policy_and_a_reload(product, routed, join, problems):
    evidences = [{"url": "", "quote": "The tower stands 330 m tall."}]
    reference = "The tower is 300 metres tall."
    routed({"question": "How tall is the tower?", "reference": reference, "evidences": evidences})
    cora = start(join("cora", "curator"), "verify")
    comment = cora.get_by_role("textbox", name="Comment")
    product.run("policy", "p", "--answer-first", "--blocking", "evidence-conflict")
    comment.fill("See the quote.")
    cora.reload()
    ready(cora).keyboard.type("330 m")
    leave_by(cora, "Control+Enter")
    expect(ready(cora).locator("[data-compare]")).to_be_hidden()
    expect(comment).to_have_value("See the quote.")
    leave_by(cora, "Control+Shift+Enter")

    product.run("user", "add", "ann", "--project", "p")
    task = product.run("work", "next", "p", "--as", "ann", "--json").json["id"]
    product.run("work", "write", "p", task, "--as", "ann", "--reference", "It is 330 m tall.")
    start(cora, "verify").keyboard.type("330 m")
    leave_by(cora, "Control+Enter")
    ready(cora).keyboard.type("Too short.")
    with cora.expect_navigation():
        press(cora, "Reject")

    start(cora, "adjudicate").get_by_label("Revision 1").check()
    dismissal = cora.get_by_label("Dismiss: The evidence says otherwise")
    dismissal.fill("No aerial.")
    wait_until(cora, "saved")
    cora.reload()
    expect(ready(cora).get_by_label("Revision 1")).to_be_checked()
    expect(dismissal).to_have_value("No aerial.")
    leave_by(cora, "Control+Enter")
    query = first_query(product)
    assert (query["stage"], query["reference"]) == ("verified", reference)
    problems[:] = [each for each in problems if "status of 409" not in each]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_script_stays_text_and_axe_finds_nothing_serious(product, routed, join, problems, theme):
    evidences = [{"url": "javascript:alert(3)", "quote": f"It is 330 m tall. {SCRIPT}"}]
    reference = "It is 300 m tall. [A](javascript:alert(4)) $\\href{javascript:alert(5)}{b}$"
    reference += f" {SCRIPT}\n```python\nreturn 'a' # b\n```"
    row = {"question": f"How tall is it? {SCRIPT}", "reference": reference, "evidences": evidences}
    routed(row, f"Why? {SCRIPT}")
    product.run("audit", "p")
    page, violations = join("cora", "curator", color_scheme=theme), []
    page.on("dialog", lambda dialog: problems.append(dialog.message))

    def look():
        assert page.locator("main img, [href^=javascript]").count() == 0, page.url
        violations.extend(serious_violations(page))

    start(page, "write")
    box(page).fill(reference)
    expect(page.locator("[data-live] .katex")).to_be_visible()
    look()
    start(page, "verify")
    expect(page.locator(".question")).to_contain_text(SCRIPT)
    expect(page.locator(".evidence").first).to_contain_text(SCRIPT)
    look()
    page.keyboard.type(SCRIPT)
    with page.expect_navigation():
        press(page, "Reject")
    start(page, "adjudicate")
    look()
    lists = ["", "write/", "questions/", "checks/", "tasks/", "progress/", "members/", "policy/"]
    for path in [*lists, "queries/", "queries/1/", "queries/1/edit/"]:
        page.goto(f"/p/p/{path}")
        look()
    assert violations == []
