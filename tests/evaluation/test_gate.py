from xml.etree import ElementTree

import pytest

from tests.model_server import fails, says
from tests.support import item

COUNT = 40


@pytest.fixture
def forty(adopt):
    rows = (item(n, category="odd" if n % 2 else "even") for n in range(2, 2 + COUNT))
    adopt("1.0", *rows)


@pytest.fixture
def gate(cli):
    def run(*options, status, baseline="a", candidate="b"):
        names = ("--baseline", baseline, "--candidate", candidate)
        return cli("gate", "p", "1.0", *names, "--json", *options, status=status).json

    return run


def failed(result):
    return [check["name"] for check in result["checks"] if not check["passed"]]


def test_a_model_that_loses_every_question_does_not_pass(forty, record, gate, cora, tmp_path):
    record("j", a=[9] * COUNT, b=[2] + [7] * (COUNT - 1))
    files = tmp_path / "reports/gate.xml", tmp_path / "gate.md"
    result = gate("--junit", files[0], "--markdown", files[1], status=3)
    assert failed(result) == ["overall", "category:even", "category:odd"]
    assert (result["passed"], result["difference"], result["shared"]) == (False, -2.125, COUNT)
    assert len(result["regressed"]) == COUNT
    assert result["regressed"][0].items() >= {"question_id": "q2", "candidate": 2}.items()

    cases = ElementTree.parse(files[0]).findall("testsuite/testcase[failure]")
    assert [case.get("name") for case in cases] == failed(result)
    assert "| q2 | 9.00 | 2.00 | What is 2 squared? |" in files[1].read_text()
    reports = {"junit": files[0].read_text(), "markdown": files[1].read_text()}
    assert cora.get("projects/p/releases/1.0/gate/?baseline=a&candidate=b") == result | reports
    page = cora.page("/p/p/leaderboard/1.0/gate/?baseline=a&candidate=b")
    assert "What is 2 squared?" in page
    assert gate(baseline="b", candidate="a", status=0)["regressed"] == []
    assert gate("--max-drop", 3, status=0)["passed"]


def test_an_equal_mean_with_a_wide_interval_is_too_few_scores_to_tell(forty, record, gate):
    record("j", a=[2, 2, 9, 9] * 10, b=[9, 9, 2, 2] * 10)
    result = gate(status=3)
    assert (failed(result), result["difference"]) == (["overall"], 0)
    assert "Too few scores to tell" in result["checks"][1]["message"]


@pytest.mark.parametrize("scored", [1, 9, 31])
def test_a_candidate_with_scores_for_a_part_does_not_pass(forty, record, gate, scored):
    record("j", a=[5] * COUNT, b=[10] * scored)
    assert "scores" in failed(gate(status=3))


def test_a_gain_in_one_category_does_not_hide_a_loss_in_another(forty, record, gate):
    record("j", a=[6, 6] * 20, b=[10, 4] * 20)
    assert failed(gate(status=3)) == ["category:odd"]
    gate("--max-category-drop", 2, status=0)


def test_more_failed_answers_do_not_pass(forty, models, gate, cli):
    script = models.script
    models.script = lambda call: says("") if call.model == "bad" else script(call)
    cli("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "judge")
    loose = ("--max-drop", 10)
    assert failed(gate(*loose, baseline="good", candidate="bad", status=3)) == ["failures"]
    gate(*loose, "--max-failure-rise", 1, baseline="good", candidate="bad", status=0)


def test_a_change_of_prompt_is_gated_and_an_outage_passes_nothing(forty, models, gate, cli, file):
    script = models.script

    def obey(call):
        if call.body["messages"][0] == {"role": "system", "content": "Never answer."}:
            return says("No.")
        return script(call)

    models.script = obey
    cli("model", "add", "b", "--url", models.url, "--remote-name", "good")
    evaluate = ("evaluate", "p", "1.0", "--models", "good,b", "--judge", "judge")
    cli(*evaluate)
    gate(baseline="good", status=0)

    cli("model", "edit", "b", "--system-prompt", file("Never answer.\n", "prompt.txt"))
    cli(*evaluate)
    assert gate(baseline="good", status=3)["difference"] == -7

    cli("model", "edit", "b", "--system-prompt", "")
    cli(*evaluate)
    gate(baseline="good", status=0)
    cli("model", "edit", "b", "--system-prompt", file("Be brief.", "prompt.txt"))
    models.script = lambda call: fails(400, "No.") if "brief" in str(call.body) else script(call)
    cli(*evaluate, status=(0, 1))
    assert failed(gate(baseline="good", status=3)) == ["scores"]


def test_a_mistake_in_the_call_is_no_verdict(forty, record, models, gate):
    assert failed(gate(baseline="good", candidate="bad", status=3)) == ["scores"]
    record("j", a=[5] * COUNT, b=[5] * COUNT)
    assert "nobody" in gate(candidate="nobody", status=1)["error"]
    assert "only once" in gate(candidate="a", status=1)["error"]
    assert "0 or more" in gate("--max-drop", "nan", status=1)["error"]
    assert "jj" in gate("--judge", "jj", status=1)["error"]


def test_a_category_that_the_candidate_has_no_scores_in_does_not_pass(adopt, record, gate):
    adopt("1.0", *(item(n, category="safety" if n < 8 else "rest") for n in range(2, 42)))
    record("j", a=[5] * COUNT, b=[None] * 6 + [9] * 34)
    assert failed(gate(status=3)) == ["category:safety"]


def test_ties_on_a_small_sample_prove_nothing(forty, record, gate):
    record("j", a=[10] * 10, b=[10] * 10)
    assert "overall" in failed(gate(status=3))


def test_a_change_that_was_never_run_does_not_pass(forty, models, gate, cli, file):
    cli("model", "add", "b", "--url", models.url, "--remote-name", "good")
    cli("evaluate", "p", "1.0", "--models", "good,b", "--judge", "judge")
    cli("model", "edit", "b", "--system-prompt", file("Never answer.", "prompt.txt"))
    assert "settings have changed" in gate(baseline="good", status=3)["checks"][0]["message"]
