import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.flows.product import Product


@pytest.fixture
def product(tmp_path):
    product = Product(tmp_path)
    yield product
    product.stop()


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
