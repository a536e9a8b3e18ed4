import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.flows.windows import serious_violations

ROOT = Path(__file__).parents[2]


@pytest.mark.demo
def test_the_demo_runs_from_a_wheel_with_work_waiting_at_each_human_step(product, browser):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", product.folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(product.folder.glob("*.whl"))) as wheel:
        wheel.extractall(product.folder / "site")
    # Ahead of the checkout, so that code, templates and fixtures all come from the wheel.
    product.environment["PYTHONPATH"] = str(product.folder / "site")
    announced = product.serve("demo")

    for name, password in announced["passwords"].items():
        page = browser.new_page(base_url=announced["url"])
        page.goto("/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        expect(page.locator(".tile")).to_have_count(6)
        steps = ["write", "verify"]
        if name == "demo-curator":
            steps += ["dedup", "route", "adjudicate", "sets"]
        for slug in ("demo-en", "demo-zh"):
            page.goto(f"/p/{slug}/")
            assert [step for step in steps if not page.inner_text(f"#count-{step}")] == [], slug

    page.goto("/suites/demo/editions/second/")
    assert page.locator(".overview tbody tr").first.inner_text().count("tier") == 4
    assert serious_violations(page) == []

    before = product.sql("SELECT count(*) FROM benchwright_job")
    product.stop()
    assert product.serve("demo")["passwords"] != announced["passwords"]
    assert product.sql("SELECT count(*) FROM benchwright_job") == before
