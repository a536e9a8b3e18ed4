import zipfile

from playwright.sync_api import expect

from tests.flows.windows import go, press, ready, serious_violations

ITEMS = """id,category,question,reference
1,Maths,What is 2 squared?,4
2,Maths,What is 3 squared?,6
3,Science,Why is the sky blue?,Scattering.
"""


def test_compose_request_changes_fix_approve_release_diff_and_download(product, join):
    cora, carl, violations = join("cora", "curator"), join("carl", "curator"), []
    go(cora, "Releases")
    cora.get_by_role("link", name="Adopt a benchmark").click()
    upload = {"name": "items.csv", "mimeType": "text/csv", "buffer": ITEMS.encode()}
    cora.get_by_label("Files").set_input_files(upload)
    cora.get_by_label("Version").fill("1.0")
    press(cora, "Adopt")
    expect(cora.locator(".job.done")).to_contain_text("Items: 3")

    go(cora, "Sets")
    cora.get_by_label("Name", exact=True).fill("next")
    cora.get_by_text("Quotas", exact=True).click()
    cora.get_by_role("spinbutton", name="Maths").fill("3")
    violations += serious_violations(cora)
    press(cora, "Make a set")
    expect(cora.locator(".shares .badge")).to_have_text("2 / 3")

    carl.goto(cora.url)
    carl.get_by_label("Comment").fill("Three squared is nine.")
    press(carl, "Request changes")
    cora.reload()
    expect(cora.get_by_role("heading", level=1)).to_contain_text("Changes requested")
    review = cora.url
    cora.get_by_role("link", name="#2").click()
    cora.get_by_role("link", name="Edit", exact=True).click()
    ready(cora).get_by_label("Reference answer").fill("9")
    press(cora, "Save")
    expect(cora.get_by_text("Saved.")).to_be_visible()

    carl.reload()
    expect(carl.locator("[data-entry=unverified]")).to_contain_text("Blocks approval")
    violations += serious_violations(carl)
    go(carl, "Verify")
    press(carl, "Start")
    with carl.expect_navigation():
        press(carl, "Accept")
    carl.goto(review)
    carl.get_by_label("Waive: Empty categories").fill("Maths only, this time.")
    press(carl, "Waive")
    press(carl, "Approve")
    carl.get_by_label("Version").fill("1.1")
    press(carl, "Cut the release")
    expect(carl.locator(".data-card")).to_contain_text("Maths only, this time.")
    violations += serious_violations(carl)

    carl.get_by_role("link", name="Changes since 1.0").click()
    expect(carl.locator("del")).to_have_text("6")
    expect(carl.locator("ins")).to_have_text("9")
    expect(carl.get_by_role("link", name="Removed")).to_contain_text("1")
    violations += serious_violations(carl)

    carl.go_back()
    carl.get_by_label("Format").select_option("Inspect AI")
    carl.get_by_label("Leave out references").check()
    with carl.expect_download() as download:
        press(carl, "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(product.folder)
    assert product.run("verify", "p-1.1", "--json").json["items"] == 2
    assert "target" not in (product.folder / "p-1.1/test.jsonl").read_text()
    assert violations == []
