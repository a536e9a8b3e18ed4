import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.flows.product import Product
from tests.flows.windows import PASSWORD


@pytest.fixture
def product(tmp_path):
    product = Product(tmp_path)
    yield product
    product.stop()


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """With the project p. Copying it is quicker than migrating another."""
    product = Product(tmp_path_factory.mktemp("new"))
    product.run("init", "p")
    return product.home


@pytest.fixture
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    with sync_playwright() as playwright:
        if not path and not shutil.which(playwright.chromium.executable_path):
            pytest.skip("Chromium is not on PATH, and `playwright install chromium` was not run")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def problems():
    """Errors in the windows' consoles. A test that causes some takes them out."""
    seen = []
    yield seen
    assert seen == []


@pytest.fixture
def join(product, browser, problems, new_home):
    """Add an account, and return a browser window in which it has followed its invitation."""
    shutil.copytree(new_home, product.home)
    url = product.serve()["url"]

    def open_window(name, role, **options):
        added = product.run("user", "add", name, "--project", "p", "--role", role, "--json").json
        window = browser.new_context(base_url=url, **options)
        window.on("weberror", lambda failure: problems.append(str(failure.error)))
        window.on("console", lambda line: line.type == "error" and problems.append(line.text))
        window.on(
            "request", lambda sent: sent.url.startswith((url, "data:")) or problems.append(sent.url)
        )
        page = window.new_page()
        page.goto(added["invite_url"])
        for box in page.locator("[type=password]").all():
            box.fill(PASSWORD)
        page.keyboard.press("Enter")
        page.locator(".tile").click()
        return page

    return open_window
