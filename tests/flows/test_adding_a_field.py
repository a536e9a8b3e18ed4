"""The recipe "Add a field to the item" of docs/architecture.md, followed in a copy of the code."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
COPIED = ["manage.py", "pyproject.toml", "fixtures", "templates", "tests"]

# By class: the lines that it gains. One field is a text that is asked, and one a list of answers.
ADDITIONS = {
    "ItemContent": """
    background: Annotated[str, Traits(Edit.WORDING, since=98, has_text=True, in_question=True)] = ""
    hints: Annotated[
        list[str], Traits(Edit.WORDING, since=99, has_text=True, in_answer=True)
    ] = field(default_factory=list)
""",
    "Revision": """
    background = models.TextField(blank=True, default="")
    hints = models.JSONField(default=list)
""",
    "ItemContentSerializer": """
    background = VerbatimField(required=False)
    hints = serializers.ListField(child=serializers.CharField(), required=False)
""",
}
AROUND_TRIGGERS = """
from curation.migrations._tally_triggers import CREATE_TRIGGERS, DROP_TRIGGERS

Migration.operations = [DROP_TRIGGERS, *Migration.operations, CREATE_TRIGGERS]
"""


def add_to_class(packages, name, lines):
    """After its other fields, and before its methods."""
    paths = (path for package in packages for path in package.rglob("*.py"))
    (path,) = (path for path in paths if re.search(rf"^class {name}\b", path.read_text(), re.M))
    source = path.read_text().splitlines(keepends=True)
    (found,) = (
        node for node in ast.parse("".join(source)).body if getattr(node, "name", "") == name
    )
    fields = [node for node in found.body if isinstance(node, ast.Assign | ast.AnnAssign)]
    source.insert(fields[-1].end_lineno, lines)
    path.write_text("".join(source))


def test_the_product_carries_a_new_field(tmp_path):
    copy = tmp_path / "copy"
    copy.mkdir()
    names = [path.parent.name for path in ROOT.glob("*/apps.py")]
    for name in [*names, *COPIED]:
        copier = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copier(ROOT / name, copy / name)
    for name, lines in ADDITIONS.items():
        add_to_class([copy / package for package in names], name, lines)

    environment = {
        **os.environ,
        "PYTHONPATH": str(copy),
        "BENCHWRIGHT_HOME": str(tmp_path / "home"),
    }
    environment.pop("DATABASE_URL", None)

    def run(*command):
        done = subprocess.run(
            [sys.executable, *command], cwd=copy, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    run("manage.py", "makemigrations", "curation", "--name", "added")
    (migration,) = copy.glob("curation/migrations/*_added.py")
    migration.write_text(migration.read_text() + AROUND_TRIGGERS)
    run("-m", "pytest", "-q", f"--basetemp={tmp_path / 'inner'}", "tests/flows/added_fields.py")
