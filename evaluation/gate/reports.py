"""The gate's verdict as files for a CI system."""

import re
from xml.etree import ElementTree

from benchwright.text import opening
from evaluation.gate.deciding import Gate
from evaluation.leaderboard.display import two_places
from exports.releases.markdown import escaped, markdown_table

_LISTED = 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
REGRESSED_COLUMNS = ["Item", "Baseline", "Candidate", "Question"]


def verdict_of(result: Gate) -> str:
    verdict = "passes" if result["passed"] else "does not pass"
    return f"{result['candidate']} {verdict} against {result['baseline']} on {result['version']}"


def regressed_rows(result: Gate, most: int = _LISTED) -> list[list[str]]:
    return [
        [
            str(each["question_id"]),
            two_places(each["baseline"]),
            two_places(each["candidate"]),
            opening(each["question"]),
        ]
        for each in result["regressed"][:most]
    ]


def as_markdown(result: Gate) -> str:
    checks = (
        [each["name"], "Passed" if each["passed"] else "FAILED", each["message"]]
        for each in result["checks"]
    )
    blocks = [
        f"# {escaped(verdict_of(result))}",
        markdown_table(["Check", "Result", "Why"], checks),
    ]
    if result["regressed"]:
        blocks.append(f"## Items that got worse: {len(result['regressed']):,}")
        blocks.append(markdown_table(REGRESSED_COLUMNS, regressed_rows(result)))
    return "\n\n".join(blocks) + "\n"


def as_junit(result: Gate) -> str:
    """Each check is a test case. Single items go up and down by chance, so they are only listed."""
    checks = result["checks"]
    counts = {
        "tests": str(len(checks)),
        "failures": str(sum(not each["passed"] for each in checks)),
    }
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=f"gate {result['version']}")
    for check in checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname=result["candidate"], name=check["name"]
        )
        if not check["passed"]:
            ElementTree.SubElement(case, "failure", message=check["message"]).text = check[
                "message"
            ]
    lines = map("\t".join, [REGRESSED_COLUMNS, *regressed_rows(result)])
    ElementTree.SubElement(suite, "system-out").text = "\n".join(lines)
    ElementTree.indent(root)
    return _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode")) + "\n"
