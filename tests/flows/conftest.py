import shutil
from contextlib import closing

import pytest
from django.conf import settings
from playwright.sync_api import sync_playwright

from tests.flows.product import Product
from tests.flows.windows import PASSWORD
from tests.services import PostgreSQL, Redis, postgresql_programs


@pytest.fixture(scope="session")
def postgresql():
    if not postgresql_programs():
        pytest.skip("PostgreSQL is not installed")
    with closing(PostgreSQL()) as server:
        yield server


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with closing(Redis()) as server:
        yield server


@pytest.fixture
def product(tmp_path, request):
    """With no data yet, on the database that the tests are run on."""
    product = Product(tmp_path)
    if settings.POSTGRESQL:
        product.use(settings.POSTGRESQL, request.getfixturevalue("redis"))
    yield product
    product.close()


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("new"))
    if settings.POSTGRESQL:
        product.use(settings.POSTGRESQL)
    product.run("init", "p")
    return product


@pytest.fixture
def started(product, template):
    """With the project p. Copying it is quicker than migrating another."""
    shutil.copytree(template.home, product.home)
    if settings.POSTGRESQL:
        product.use(settings.POSTGRESQL, like=template.environment["DATABASE_URL"])
    return product


@pytest.fixture(scope="session")
def team_template(tmp_path_factory, postgresql):
    product = Product(tmp_path_factory.mktemp("team")).use(postgresql)
    product.run("init", "p")
    return product.environment["DATABASE_URL"]


@pytest.fixture
def team(tmp_path, postgresql, redis, team_template):
    """On PostgreSQL and Redis, with the project p."""
    product = Product(tmp_path).use(postgresql, redis, like=team_template)
    yield product
    product.close()


# Not for the whole session: while Playwright runs, Django refuses this thread the database.
@pytest.fixture(scope="module")
def chromium():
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
def browser(chromium):
    yield chromium
    for window in chromium.contexts:
        window.close()


@pytest.fixture
def problems():
    """Errors in the windows' consoles. A test that causes some takes them out."""
    seen = []
    yield seen
    assert seen == []


@pytest.fixture
def join(product, browser, problems, started):
    """Add an account, and return a browser window in which it has followed its invitation."""
    url = product.serve("serve", "--no-worker")["url"]
    # As a fork it starts sooner than the server's own worker would.
    product.start("worker")

    def open_window(name, role, **options):
        added = product.run("user", "add", name, "--project", "p", "--role", role, "--json").json
        window = browser.new_context(base_url=url, **options)
        window.set_default_timeout(120_000)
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
