"""Java solutions, tested with JUnit."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchwright.notices import Notice
from benchwright.sandbox.jail import Program, Unavailable

LABEL = "Java"
FENCES = ("java", "")
REMEDY = Notice(
    "Install a JDK and JUnit (`apt install default-jdk-headless junit5 junit4`), "
    "or list JUnit's jars in BENCHWRIGHT_SANDBOX_CLASSPATH."
)
PROBE = "class A {}", "class ATest { @Test void made() { assertNotNull(new A()); } }"
_CODE = re.compile(
    r"^(?:import [\w.* ]+;"
    r"|(?:(?:public|final|abstract) )*(?:class|interface|enum|record) \w+.*\s*\{)",
    re.M,
)
_RUNNER = Path(__file__).with_name("Runner.java")
_DEBIAN = [
    *(f"junit-jupiter-{part}" for part in ("api", "engine", "params")),
    *(f"junit-platform-{part}" for part in ("commons", "engine", "launcher")),
    *("junit-vintage-engine", "junit4", "hamcrest", "opentest4j", "apiguardian-api"),
    "univocity-parsers",
]
_OPTIONS = [
    *("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ActiveProcessorCount=2"),
    *("-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=64m", "-XX:-UsePerfData"),
    *("-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-ea"),
]
_JUNIT = "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.*;\n"
# Comments and literals, in which a brace is no brace. One that is never closed runs to the end.
_INERT = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.[^\'\n]{0,4}|.)\'',
    re.S,
)
_HEADER = re.compile(r"\b(?P<keyword>import|package)\s+(?P<name>(?:static\s+)?[\w.]+\*?)\s*;")
_NAME = re.compile(r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<name>\w{1,60})\b")
_METHOD = re.compile(
    r"[\w>\]] +(?<!\bnew )(?<!\belse )(\w+) *\([^()]*\) *(?:throws [\w., ]+)?\s*\{"
)
_MOST_TYPES = 60


def unfenced(text: str) -> list[tuple[int, str]]:
    """Each type with the imports before it, and where that starts."""
    runs = []
    end = 0
    while start := _CODE.search(text, end):
        end = start.start() + _length_of_type(text[start.start() :])
        runs.append((start.start(), text[start.start() : end]))
    return runs


def choose(blocks: Sequence[str], tests: str, question: str = "") -> list[str]:
    """Those with the last version of a type that the tests need. An example of use has none."""
    latest: dict[str, int] = {}
    for at, block in enumerate(blocks):
        for name, code in _types(block, set()).items():
            is_example = _methods(code) == {"main"}
            had_more = name in latest and _methods(blocks[latest[name]]) - {"main"}
            if not (is_example and had_more):
                latest[name] = at
    chosen: set[int] = set()
    words = set(re.findall(r"\w+", tests))
    while due := {at for name, at in latest.items() if name in words} - chosen:
        chosen |= due
        words.update(word for at in due for word in re.findall(r"\w+", _blank_inert(blocks[at])))
    return [blocks[at] for at in sorted(chosen)] or list(blocks)


def _methods(source: str) -> set[str]:
    return set(_METHOD.findall(_blank_inert(source)))


def _blank_inert(source: str) -> str:
    """Replace comments and literals with spaces, so that positions do not shift."""
    return _INERT.sub(lambda inert: " " * len(inert[0]), source)


def _length_of_type(source: str) -> int:
    depth = 0
    for mark in re.finditer(r"[{}()]", _blank_inert(source)):
        if mark[0] in "{(":
            depth += 1
        else:
            depth -= 1
        if depth == 0 and mark[0] == "}":
            return mark.end()
    return len(source)


def program(solution: Sequence[str], tests: str, setup: str) -> Program:
    java = shutil.which("java")
    if java is None:
        raise Unavailable(Notice("java is not installed"), REMEDY)
    binary = Path(java).resolve()
    listed = os.environ.get("BENCHWRIGHT_SANDBOX_CLASSPATH", "").split(":")
    jars = [str(Path(jar).resolve()) for jar in filter(None, listed)]
    jars += [f"/usr/share/java/{name}.jar" for name in _DEBIAN]
    packages = {name for block in solution for name in re.findall(r"\bpackage\s+([\w.]+)", block)}
    own = {name: code for block in solution for name, code in _types(block, packages).items()}
    testing = _types(tests, packages)
    types = dict(list(own.items())[:_MOST_TYPES]) | _types(setup, packages) | testing
    files = {f"{name}.java": code for name, code in types.items()}
    files["runner"] = _RUNNER.read_text("utf-8")
    command = [str(binary), *_OPTIONS, "-cp", ":".join(jars), "--source", "11", "runner", *testing]
    settings = map(str, Path("/etc").glob("java*"))
    added = [jar.removesuffix("/*") for jar in jars if not jar.startswith("/usr/share/")]
    return Program(command, files, [str(binary.parents[1]), *settings, *added])


def _types(source: str, packages: set[str]) -> dict[str, str]:
    """Each top-level type as a file, by name. All go in one package, so that tests find them."""
    bare = _blank_inert(source)
    headers = list(_HEADER.finditer(bare))
    imports = [
        f"import {header['name']};\n"
        for header in headers
        if header["keyword"] == "import" and header["name"].rpartition(".")[0] not in packages
    ]
    # JUnit 4's wildcard imports would make the same names ambiguous.
    if not any(re.search(r"org\.junit\.(?!jupiter|platform)", line) for line in imports):
        imports.insert(0, _JUNIT)
    types = {}
    depth = 0
    start = 0
    for mark in re.finditer(r"[{}();]", bare):
        depth += (mark[0] in "{(") - (mark[0] in "})")
        if depth == 0 and mark[0] in "};":
            head = bare[start : mark.end()]
            declared = _NAME.search(head) if mark[0] == "}" else None
            if declared and _is_top(head[: declared.start()]):
                types[declared["name"]] = "".join([*imports, source[start : mark.end()]])
            start = mark.end()
    return types


def _is_top(before: str) -> bool:
    return before.count("{") == before.count("}")
