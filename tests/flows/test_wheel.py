import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from exports.formats import shipping
from tests.exports.support import files_in
from tests.flows.windows import serious_violations

ROOT = Path(__file__).parents[2]


pytestmark = pytest.mark.wheel


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of a new environment, which has the wheel, and this one's libraries."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv.create(folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install"]
    subprocess.run([*pip, "--no-deps", *folder.glob("*.whl")], check=True, capture_output=True)
    # A folder that is named here has its own .pth files passed over, and so the checkout is.
    (site,) = folder.glob("venv/lib/python*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin"


def test_the_tutorial_runs_as_it_is_written(installed, product):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    environment = product.environment | {"PATH": f"{installed}:{os.environ['PATH']}"}
    script = ["bash", "-eo", "pipefail", "-c", "".join(blocks)]
    ran = subprocess.run(
        script, cwd=product.folder, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert len(re.findall(r"^ ?1= .* 2 of 2", ran.stdout, re.M)) == 2, ran.stdout
    dropped = product.run("status", "mine", "--json").json["dropped_by_reason"]
    assert (dropped["greeting"], dropped["duplicate"], dropped["easy"]) == (1, 1, 2)

    # An export's scorer is copied from the installed modules, and is the one of this checkout.
    product.command = [installed / "benchwright"]
    product.run("export", "mine", "1.0", "--format", "inspect", "--out", "inspect")
    sources = shipping.sources_of("exports.formats.scoring.inspect_task")
    package = shipping.ship(sources, product.folder)
    assert files_in(product.folder / "inspect" / package) == files_in(product.folder / package)


def test_the_demo_has_work_waiting_at_each_human_step(installed, product, browser):
    product.command = [installed / "benchwright"]
    product.environment["BENCHWRIGHT_SANDBOX_PYTHON"] = sys.executable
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
            for step in steps:
                page.goto(f"/p/{slug}/{step}/")
                assert page.locator(f"#count-{step}, #waiting-{step}").inner_text(), (slug, step)

    for kind in ("open", "short", "choice", "code"):
        assert page.goto(f"/p/demo-{kind}/leaderboard/").ok, kind
    page.goto("/suites/demo/editions/second/")
    assert page.locator(".overview tbody tr").first.inner_text().count("tier") == 4
    assert serious_violations(page) == []

    before = product.sql("SELECT count(*) FROM benchwright_job")
    product.close()
    assert product.serve("demo")["passwords"] != announced["passwords"]
    assert product.sql("SELECT count(*) FROM benchwright_job") == before
