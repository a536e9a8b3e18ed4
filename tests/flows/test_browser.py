import json
import zipfile

from playwright.sync_api import expect

from tests.flows.windows import go, press, ready

LOG = """id,question,category
1,Why is the sky blue?,Science
2,WHY is the sky blue,Physics
3,What is two plus two?,Science
"""
ANSWERS = """question_id,model_id,answer
1,a,Oceans reflect.
1,b,Dust.
3,a,Four.
3,b,four
"""


def upload(page, name, text):
    page.get_by_label("Files").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )
    press(page, "Upload")


def test_three_people_go_from_an_upload_to_a_downloaded_release(product, join):
    cora, ann, ben = join("cora", "curator"), join("ann", "annotator"), join("ben", "annotator")
    done = expect(cora.locator(".job.done")).to_contain_text

    upload(cora, "log.csv", LOG)
    expect(cora.get_by_role("cell", name="What is two plus two?")).to_be_visible()
    press(cora, "Import")
    expect(cora.get_by_role("link", name="Queries: 3")).to_be_visible()
    go(cora, "Dedup")
    press(cora, "Find duplicates")
    done("Merged: 1")
    go(cora, "Answers and ratings")
    upload(cora, "answers.csv", ANSWERS)
    done("New answers 4")
    go(cora, "Difficulty")
    for model in "ab":
        cora.get_by_label(model, exact=True).check()
    press(cora, "Find the hard questions")
    done("Kept 1, dropped 1")
    expect(cora.get_by_text("Panel disagreement")).to_be_visible()
    go(cora, "Route")
    press(cora, "Make tasks")
    done("Routed: 1")

    # Her page has been open all along.
    expect(ann.locator("#waiting-annotate")).to_have_text("1")
    go(ann, "Write")
    press(ann, "Start")
    expect(ann.locator(".question")).to_have_text("Why is the sky blue?")
    ready(ann).keyboard.type("Scattering.")
    ann.get_by_label("URL", exact=True).fill("https://example.org/sky")
    ann.get_by_label("Quote", exact=True).fill("Short waves scatter most.")
    press(ann, "Submit")
    expect(ann.get_by_text("Nothing here for you now")).to_be_visible()

    go(ben, "Verify")
    press(ben, "Start")
    ready(ben).keyboard.type("Name the effect.")
    ben.keyboard.press("Control+Enter")
    expect(ben.get_by_role("button", name="Send back")).to_be_focused()
    press(ben, "Send back")
    expect(ben.get_by_text("Nothing here for you now")).to_be_visible()

    go(ann, "Write")
    press(ann, "Start")
    expect(ann.get_by_text("Name the effect.").first).to_be_visible()
    expect(ann.get_by_label("Reference answer")).to_have_value("Scattering.")
    ann.get_by_label("Reference answer").fill("Rayleigh scattering.\n<b>瑞利散射</b>")
    press(ready(ann), "Add evidence")
    ann.get_by_label("Quote", exact=True).last.fill("Optics, chapter 4.")
    press(ann, "Submit")
    expect(ann.get_by_text("Nothing here for you now")).to_be_visible()

    go(ben, "Verify")
    press(ben, "Start")
    expect(ben.locator(".reference").get_by_text("<b>瑞利散射</b>")).to_be_visible()
    press(ben, "Accept")
    expect(ben.get_by_text("Nothing here for you now")).to_be_visible()

    go(cora, "Sets")
    cora.get_by_label("Name", exact=True).fill("first")
    press(cora, "Make a set")
    press(cora, "Approve")
    cora.get_by_label("Version").fill("1.0")
    press(cora, "Cut the release")
    with cora.expect_download() as download:
        press(cora, "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(product.folder)

    assert product.run("verify", "p-1.0", "--json").json["sha256"] == cora.inner_text("#sha256")
    assert json.loads((product.folder / "p-1.0/p-1.0.jsonl").read_bytes()) == {
        "question_id": 1,
        "category": "Science",
        "subcategory": "",
        "question": "Why is the sky blue?",
        "reference": "Rayleigh scattering.\n<b>瑞利散射</b>",
        "evidences": [
            {"url": "https://example.org/sky", "quote": "Short waves scatter most."},
            {"url": "", "quote": "Optics, chapter 4."},
        ],
    }


def test_pages_fit_a_phone_in_chinese_and_the_theme_is_kept(product, join):
    (product.folder / "log.csv").write_text(f"question,category\n{'x' * 300},{'y' * 150}\n")
    product.run("ingest", "p", "log.csv")
    product.run("route", "p")
    page = join("cora", "curator", viewport={"width": 375, "height": 700}, locale="zh-CN")
    expect(page.get_by_role("link", name="概览")).to_be_visible()
    paths = page.locator(".side a").evaluate_all("links => links.map(link => link.href)")
    for path in [
        *paths,
        "/p/p/queries/1/",
        "/p/p/queries/1/edit/",
        "/p/p/ingest/rules/",
        "/account/",
    ]:
        page.goto(path)
        assert page.locator("html").evaluate("root => root.scrollWidth") == 375, path

    page.locator(".menu summary").click()
    page.locator("[data-theme-switch]").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.goto("/api/v1/docs/")
    expect(page.get_by_text("/jobs/{id}/").first).to_be_visible()


def test_a_curator_reviews_pairs_labels_and_topics_by_keyboard(join, product, tmp_path):
    questions = ["Who wrote the play Hamlet?", "Who is the author of the play Hamlet?"]
    questions += ["北京到上海的高铁要多久", "上海到北京的高铁要多久"]
    (tmp_path / "log.txt").write_text("\n".join(questions), encoding="utf-8")
    page = join("cora", "curator")
    product.run("taxonomy", "load", "p", "alignbench")
    product.run("ingest", "p", tmp_path / "log.txt")
    go(page, "Dedup")
    press(page, "Find duplicates")
    pairs, current = page.locator(".pair"), page.locator(".pair.current")

    def type_key(key, pairs_left):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(pairs).to_have_count(pairs_left)

    expect(current.locator("mark").first).to_be_visible()
    top, below = (pair.locator(".lead").first.inner_text() for pair in pairs.all())
    page.keyboard.press("j")
    expect(current).to_contain_text(below)
    current.dispatch_event("keydown", {"key": "s", "isComposing": True})
    type_key("d", 1)
    expect(current).to_contain_text(top)
    type_key("s", 0)
    expect(page.locator("#agreement")).to_contain_text("/ 2")
    type_key("u", 1)
    expect(current).to_contain_text(top)

    go(page, "Classify")
    page.get_by_role("link", name="Teach the classifier").click()
    page.wait_for_load_state()
    type_key("2", 0)
    expect(page.get_by_text("a person: 3")).to_be_visible()

    go(page, "Topics")
    page.locator("details.again summary").click()
    page.get_by_label("Number of topics").fill("2")
    press(page, "Find topics")
    page.locator(".map a", has_text="hamlet").click()
    press(page, "Drop the topic (2)")
    expect(page.get_by_text("Queries dropped: 2.")).to_be_visible()


def test_the_slider_previews_a_share_and_applying_it_calls_nothing(join, product):
    rows = "".join(f"{n},What is {n} squared?\n" for n in range(10))
    (product.folder / "log.csv").write_text(f"id,question\n{rows}")
    ratings = "".join(f"{n},a,j,{n}\n" for n in range(10))
    (product.folder / "ratings.csv").write_text(f"question_id,model_id,rater,score\n{ratings}")
    page = join("cora", "curator")
    product.run("ingest", "p", "log.csv")
    product.run("record", "p", "ratings.csv")
    product.run("difficulty", "p", "--models", "a", "--judge", "j")
    go(page, "Difficulty")
    expect(page.locator("#histograms")).to_contain_text("5 of 10")
    page.get_by_role("slider").fill("0.2")
    expect(page.locator("#histograms")).to_contain_text("2 of 10")
    assert product.run("status", "p", "--json").json["kept"] == 5
    press(page, "Apply")
    expect(page.locator(".job.done")).to_contain_text("Kept 2, dropped 8")
