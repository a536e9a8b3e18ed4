import re
from pathlib import Path

from benchwright.cli import PRODUCT_COMMANDS

ROOT = Path(__file__).parents[1]


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_every_command_and_variable_is_in_the_reference():
    commands, settings = ((ROOT / f"docs/{n}.md").read_text() for n in ("commands", "settings"))
    assert [name for name in PRODUCT_COMMANDS if f"`{name}" not in commands] == []
    source = "".join(path.read_text() for path in ROOT.glob("benchwright/**/*.py"))
    assert {
        name for name in re.findall(r"BENCHWRIGHT_\w+", source) if name not in settings
    } == set()
