"""What a person does in a browser's window."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchwright.ui import navigation

expect.set_options(timeout=120_000)

PASSWORD = "plum-orchard-91"


def go(page, tab):
    """By the side bar and the tabs, from the English name of a page."""
    (found,) = (each for each in navigation._TABS.values() if each.label == tab)
    section = str(found.section.label)
    page.get_by_role("navigation", name="Stages").get_by_role("link", name=section).click()
    if any(each.section == found.section for each in navigation._TABS.values() if each != found):
        page.locator(".tabs.section").get_by_role("link", name=tab).click()


def press(page, name):
    # The editor's script disables its buttons for a moment, and would swallow an earlier click.
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).click()


def submit(page):
    # The editor saves first and posts afterwards, so the click alone does not leave the page.
    with page.expect_navigation():
        press(page, "Submit")


def ready(page):
    expect(page.locator("[data-first] textarea").first).to_be_focused()
    expect(page.locator("#editor > .actions button").first).to_be_enabled()
    return page


def tab_to(control, key="Tab"):
    """Fails if the keyboard cannot reach it."""
    expect(control).to_be_enabled()
    for _press in range(120):
        if control.evaluate("each => each === document.activeElement"):
            return
        control.page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {control}")


def type_across(page, first, *others):
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


def leave_by(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def serious_violations(page):
    found = Axe().run(page).response["violations"]
    return [
        (page.url, each["id"], node["html"])
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]
