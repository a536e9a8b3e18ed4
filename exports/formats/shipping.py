"""Copying Benchwright's own modules into an export, so that it scores replies as we do.

What is copied follows from the imports. Only the imports are changed: they lead into one package
that is named after its content. So an export clashes neither with an installed Benchwright nor
with an export from another version, which a tool may load into the same process.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import benchwright
from benchwright.text import digest

# The folder that holds the product's packages: a checkout, or site-packages.
ROOT = Path(benchwright.__file__).parents[1]
PREFIX = "scoring_"
INSTALLING = "# In this folder, with Python 3.11 or newer. Verify first: a run adds files to it."

_OWN_PACKAGES = ("benchwright", "curation", "annotation", "exports", "evaluation")
_NOTICE = '''"""Modules of Benchwright {version}, under the Apache License 2.0.

They score this benchmark. Only their imports differ from the product's.
"""
'''


@dataclass
class Sources:
    # The text of each module and of the files that it reads, by their paths under ROOT.
    files: dict[str, str] = field(default_factory=dict)
    # The third-party packages that they import.
    libraries: set[str] = field(default_factory=set)


def sources_of(*modules: str) -> Sources:
    sources = Sources()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        top = module.partition(".")[0]
        if top not in _OWN_PACKAGES:
            if top not in sys.stdlib_module_names:
                sources.libraries.add(top)
            continue
        path = _file_of(module)
        if path is None or _relative(path) in sources.files:
            continue
        text = path.read_text("utf-8")
        sources.files[_relative(path)] = text
        waiting += _imported(ast.parse(text))
        for sibling in path.parent.iterdir():
            if sibling.suffix != ".py" and sibling.is_file() and f'"{sibling.name}"' in text:
                sources.files[_relative(sibling)] = sibling.read_text("utf-8")
    return sources


def ship(sources: Sources, folder: Path) -> str:
    """Write them into the folder as one package, and return its name."""
    package = PREFIX + digest(sources.files)[:8]
    for name, text in sources.files.items():
        target = folder / package / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.suffix == ".py":
            text = _importing_from(package, text)
        target.write_bytes(text.encode())
        for parent in Path(name).parents:
            (folder / package / parent / "__init__.py").touch()
    notice = _NOTICE.format(version=benchwright.__version__)
    (folder / package / "__init__.py").write_bytes(notice.encode())
    return package


def requirements(libraries: Iterable[str], kinds: Iterable[str]) -> list[str]:
    """What pip must install for those libraries to score these kinds of item."""
    names = {library.replace("_", "-") for library in libraries} - {"math-verify"}
    if "short" in kinds:
        # Another version may find other expressions equal.
        names.add(f"math-verify=={version('math-verify')}")
    if "code" in kinds:
        names.add("pytest")
    return sorted(names)


def _file_of(module: str) -> Path | None:
    """None for a name that a module defines."""
    path = ROOT.joinpath(*module.split("."))
    # Listed, or a system that ignores case would take the class `Code` for the module `code`.
    names = {entry.name for entry in path.parent.glob("*")}
    if f"{path.name}.py" in names:
        return path.with_suffix(".py")
    if path.name in names:
        return path / "__init__.py"
    return None


def _relative(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def _imported(tree: ast.Module) -> Iterator[str]:
    """Also what a function imports when it is called."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _importing_from(package: str, text: str) -> str:
    lines = text.split("\n")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and _is_own(node.module or ""):
            index = node.lineno - 1
            lines[index] = re.sub(r"\bfrom ", f"from {package}.", lines[index], count=1)
        elif isinstance(node, ast.Import) and any(_is_own(alias.name) for alias in node.names):
            raise ValueError(f"A shipped module must use `from`, not `{ast.unparse(node)}`.")
    return "\n".join(lines)


def _is_own(module: str) -> bool:
    return module.partition(".")[0] in _OWN_PACKAGES
