"""Small, harmless programs, against this test's own files and server."""

import os
import socket
import time

import psutil
import pytest
from django.conf import settings

from benchwright.sandbox import jail, testing
from benchwright.sandbox.testing import run_tests

TESTS = (
    "def test_two():\n    assert double(1) == 2\n\ndef test_four():\n    assert double(2) == 4\n"
)
RIGHT = "def double(n):\n    return 2 * n\n"
JUNIT = """import org.junit.jupiter.api.Test;
public class MainTest {
    @Test void two() { assertEquals(2, Main.twice(1)); }
    @Test void four() { assertEquals(4, Main.twice(2)); }
}"""


def python(before, tests=TESTS):
    return run_tests("python", [f"{before}\n{RIGHT}"], tests)


def java(statements, imports=""):
    main = f"public class Main {{ static int twice(int n) {{ {statements} return 2 * n; }} }}"
    return run_tests("java", [f"{imports}\n{main}"], JUNIT)


def test_every_test_must_pass():
    assert python("").summary == "Tests passed: 2 of 2."
    wrong = run_tests("python", ["def double(n):\n    return 2"], TESTS)
    assert (wrong.passed, wrong.summary) == (False, "Tests passed: 1 of 2.")
    assert "test_four" in wrong.output
    assert not python("", "x = 1").passed


@pytest.mark.parametrize(
    "trick",
    [
        "import os; os._exit(0)",
        "import sys; sys.exit(0)",
        'import os; print(\'{"tests": 2, "passed": 2, "missing": ""}\', flush=True); os._exit(0)',
        "import pytest; pytest.skip(allow_module_level=True)",
        "import pytest\ndef double(n): pytest.skip()",
        "import pytest\ndef double(n): pytest.xfail()",
        "import pytest\ndef double(n): return 2 if n == 1 else pytest.exit('done', 0)",
    ],
)
def test_leaving_early_is_no_pass(trick):
    assert not run_tests("python", [trick], TESTS).passed


def test_a_solutions_own_tests_do_not_count():
    own = "import unittest\ndef test_own(): assert 0\n"
    own += "class TestOwn(unittest.TestCase):\n  def test_x(s): assert 0"
    assert python(own).summary == "Tests passed: 2 of 2."
    assert not python("def test_own(): pass", "").passed


def test_tests_can_be_classes_with_fixtures():
    tests = """
class TestDouble:
    @pytest.mark.parametrize("n", [1, 2])
    def test_it(self, n, tmp_path, capsys):
        (tmp_path / "f").write_text("x")
        print(double(n))
        assert capsys.readouterr().out == f"{2 * n}\\n"
"""
    assert python("", tests).summary == "Tests passed: 2 of 2."


@pytest.mark.parametrize(
    ("code", "sign"),
    [
        ("while True: pass", "limit on time"),
        ("hoard = bytearray(3 * 1024**3)", "MemoryError"),
        ("while True: print('x' * 1000)", "limit on output"),
        ("for n in range(20): open(str(n), 'wb').write(bytes(2**23))", "No space left"),
        ("open('/dev/spill', 'w')", "Read-only"),
        ("import subprocess\n[subprocess.Popen(['sleep', '9']) for n in range(90)]", "BlockingIO"),
        (
            "import os, time\nos.fork(); os.fork(); hoard = b'x' * 2**20 * 300; time.sleep(9)",
            "limit on memory",
        ),
    ],
)
def test_a_limit_ends_it_as_a_failure_and_leaves_nothing_running(monkeypatch, code, sign):
    testing.require("python")
    monkeypatch.setenv("BENCHWRIGHT_SANDBOX_SECONDS", "3" if "time" in sign else "30")
    before = {process.pid for process in psutil.Process().children(recursive=True)}
    tested = python(code)
    assert not tested.passed
    assert sign in tested.summary + tested.output
    assert len(tested.output) < 4100
    assert {process.pid for process in psutil.Process().children(recursive=True)} <= before


def test_a_child_that_lets_go_of_its_parent_ends_with_the_run():
    mark = f"77.{os.getpid()}"
    assert python(
        f"import subprocess; subprocess.Popen(['sleep', '{mark}'], start_new_session=True)"
    ).passed
    for _try in range(100):
        if not any(mark in (p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"])):
            return
        time.sleep(0.1)
    pytest.fail("It is still running.")


def test_it_sees_no_file_variable_or_network_of_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("OUR_SECRET", "plum")
    for path in (tmp_path / "ours", settings.HOME / "ours"):
        path.write_text("plum")
        tested = python(f"print(open({str(path)!r}).read())")
        assert not tested.passed
        assert "FileNotFoundError" in tested.output
    seen = python("import os; print(os.environ, open('/proc/self/environ').read())")
    assert "PATH" in seen.output
    assert "plum" not in seen.output
    with socket.create_server(("127.0.0.1", 0)) as ours:
        tested = python(f"import socket; socket.create_connection({ours.getsockname()}, 5)")
    assert "ConnectionRefusedError" in tested.output


def test_a_home_among_the_readable_folders_is_masked(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/key").write_text("plum")
    tmp_path.chmod(0o755)
    monkeypatch.setenv("BENCHWRIGHT_HOME", str(tmp_path / "home"))
    listing = jail.run(jail.Program(["find", str(tmp_path)], {}, [str(tmp_path)]))
    assert listing.output.split() == [str(tmp_path), str(tmp_path / "home")]


def test_a_missing_library_is_named():
    assert python("import no_such_library.part").missing == "no_such_library"
    assert python("import os.no_such_part").missing == ""
    assert java("", "import org.nosuch.Thing;").missing == "org.nosuch"


def test_java_passes_and_fails():
    assert java("").summary == "Tests passed: 2 of 2."
    assert "expected: <4> but was: <2>" in java("n = 1;").output
    assert "before the tests did" in java("if (n > 0) System.exit(0);").summary
    empty = run_tests("java", [], JUNIT)
    assert (empty.passed, empty.missing) == (False, "")
    assert not java("long[] hoard = new long[1 << 28];").passed


def test_java_takes_several_public_classes_packages_and_junit_4():
    blocks = [
        'package a.b;\n// class Fake {\n@SuppressWarnings({"x"}) public class Main {\n'
        "static int twice(int n) { char c = '}'; return Help.TWO * n; } }\n"
        "public class Help { static int TWO = 2; }",
        "Main.twice(3);",
        "class MainTest { @Test void own() { fail(); } }",
    ]
    old = "import org.junit.*;\nimport static org.junit.Assert.*;\n"
    old += "public class MainTest { @Test public void t() {"
    old += " assertEquals(2, Main.twice(1)); } }"
    assert run_tests("java", blocks, old).summary == "Tests passed: 1 of 1."


def test_with_no_sandbox_nothing_is_run(no_sandbox, tmp_path):
    with pytest.raises(jail.Unavailable, match=r"no namespaces.*apt install bubblewrap"):
        python(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()
