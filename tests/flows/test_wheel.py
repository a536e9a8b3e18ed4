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
from tests.services import free_port

ROOT = Path(__file__).parents[2]


pytestmark = pytest.mark.wheel


def build_wheel(source, folder):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def follow(tutorial, installed, product):
    """Run its commands, and return what they print."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / tutorial).read_text(), re.S)
    environment = product.environment | {"PATH": f"{installed}:{os.environ['PATH']}"}
    script = ["bash", "-eo", "pipefail", "-c", "".join(blocks)]
    ran = subprocess.run(
        script, cwd=product.folder, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of a new environment, which has the wheel, and this one's libraries."""
    folder = tmp_path_factory.mktemp("wheel")
    wheel = build_wheel(ROOT, folder)
    venv.create(folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install"]
    subprocess.run([*pip, "--no-deps", wheel], check=True, capture_output=True)
    # A folder that is named here has its own .pth files passed over, and so the checkout is.
    (site,) = folder.glob("venv/lib/python*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin"


def test_the_tutorial_runs_as_it_is_written(installed, product):
    printed = follow("tutorial.md", installed, product)
    assert len(re.findall(r"^ ?1= .* 2 of 2", printed, re.M)) == 2, printed
    dropped = product.run("status", "mine", "--json").json["dropped_by_reason"]
    assert (dropped["greeting"], dropped["duplicate"], dropped["surplus"]) == (1, 1, 2)

    # An export's scorer is copied from the installed modules, and is the one of this checkout.
    product.command = [installed / "benchwright"]
    product.run("export", "mine", "1.0", "--format", "inspect", "--out", "inspect")
    sources = shipping.sources_of("exports.formats.scoring.inspect_task")
    package = shipping.ship(sources, product.folder)
    assert files_in(product.folder / "inspect" / package) == files_in(product.folder / package)


def test_the_second_tutorial_runs_with_the_client_installed_alone(installed, product):
    wheel = build_wheel(ROOT / "client", product.folder)
    product.environment |= {"CLIENT": str(wheel), "PORT": str(free_port())}
    printed = follow("tutorial-2.md", installed, product)
    (site,) = product.folder.glob("scripts/lib/python*/site-packages")
    assert (site / "benchwright_client/py.typed").exists()
    assert not {"django", "torch", "benchwright"} & {each.name for each in site.iterdir()}

    retired = product.run("diff", "sums", "1.0", "2.0", "--json").json["retired"]
    assert (len(retired["overlap"]), len(retired["saturated"])) == (5, 26)
    rows = {row["model"]: row for row in product.run("trend", "sums", "--json").json["models"]}
    change = rows["current"]["scores"][1]["change"]
    assert (change["items"] < 0, change["model"]) == (True, 0)
    assert (rows["old"]["measured"], rows["old"]["linked"] < rows["small"]["linked"]) == (
        False,
        True,
    )
    assert "# better passes" in printed
    assert "Stopped, with status 3" in printed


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
