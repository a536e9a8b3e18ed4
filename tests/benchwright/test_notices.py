"""Messages reach a Chinese page in Chinese, and the API and commands in English."""

import ast
import copy
import html
import json
import re
from pathlib import Path

import polib
import pytest
from django.utils import translation

from benchwright.access import COMMAND_LINE
from benchwright.jobs.actions import cancel_job, resume_job
from benchwright.models import Job
from benchwright.notices import (
    Notice,
    as_clause,
    clauses,
    from_json,
    quoted,
    rewritten,
    to_json,
    worded,
)
from curation.models import Rejection
from tests.benchwright import test_routes
from tests.benchwright.test_translation import CATALOGUE
from tests.model_server import fails, says
from tests.support import on_disk

paths = test_routes.paths

ROOT = Path(__file__).parents[2]
APPS = ("benchwright", "curation", "annotation", "exports", "evaluation", "workspace")
CHINESE = {"Accept-Language": "zh-hans"}
# What these are given is stored, or shown on a page.
TAKE_MESSAGES = {
    *("warn", "Refused", "Conflict", "NotFound", "Forbidden", "Invalid", "Withheld", "BadRow"),
    *("Unreadable", "Unavailable", "NotFetched", "Fault", "Reply", "CheckResult", "TestResult"),
    *("HealthCheck", "OverBudget", "ModelUnusable"),
}
# Only commands and exported scorers reach these, and they speak English.
ENGLISH_ONLY = re.compile(
    r"/management/|/backups/|/demo/|/formats/scoring/|benchwright/(command|server)\.py"
    r"|/terminal\.py|database/upgrading\.py|exports/manifest\.py|judges/training\.py"
)
ENGLISH_ONLY_FUNCTIONS = {"export_release", "_occupied", "curator_named"}


def english_in(page, words=2):
    """Runs of English words, apart from code, quotations and the names of products."""
    text = re.sub(r"<(script|style|code|pre|textarea)\b.*?</\1>", "\n", page, flags=re.DOTALL)
    text = html.unescape(re.sub(r"<[^>]*>", "\n", text))
    text = re.sub(r"`[^`\n]*`|“[^”]*”|--[a-z-]+( \S+)?", "\n", text)
    return re.findall(rf"\b[A-Za-z][a-z]+(?: [a-z]{{2,}}\b){{{words - 1},}}", text)


def in_chinese(person, path):
    response = person.pages.get(path, headers=CHINESE, follow=True)
    assert response.status_code == 200, path
    return response.text


def test_a_notice_is_english_text_that_can_be_worded_again():
    reason = Notice("line %(line)s: %(reason)s", line=3, reason=Notice("the question is missing"))
    notice = clauses([reason, quoted("Try later")])
    assert notice == "line 3: the question is missing; Try later"
    stored = from_json(json.loads(json.dumps(to_json(notice))))
    for same in (stored, copy.deepcopy(notice), str(ValueError(notice))):
        assert worded(same, "zh") == "第 3 行：缺少问题；“Try later”"
    with translation.override("zh-hans"):
        assert Notice("the question is missing") == "the question is missing"
        assert quoted("<b>").__html__() == "“&lt;b&gt;”"
    clause = as_clause(Notice("It has no code."))
    assert (clause, worded(clause, "zh")) == ("it has no code", "回复中没有代码")


def test_a_change_to_the_text_reaches_the_values_or_discards_them():
    notice = Notice("no query has the id “%(id)s”", id="walrus")
    inside = rewritten(lambda text: text.replace("walrus", "x"), notice)
    assert worded(inside, "zh") == "没有编号为“x”的问题"
    across = rewritten(lambda text: text.replace("id “wal", ""), notice)
    assert type(across) is str


def calls_in_the_product():
    for app in APPS:
        for path in sorted((ROOT / app).rglob("*.py")):
            for statement in ast.parse(path.read_text("utf-8")).body:
                for node in ast.walk(statement):
                    if isinstance(node, ast.Call):
                        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
                        yield path.as_posix(), getattr(statement, "name", ""), name, node


def test_no_message_is_plain_text():
    plain = []
    for path, function, name, call in calls_in_the_product():
        if name not in TAKE_MESSAGES or ENGLISH_ONLY.search(path):
            continue
        if function in ENGLISH_ONLY_FUNCTIONS or function.endswith("Command"):
            continue
        for value in [*call.args, *(keyword.value for keyword in call.keywords)]:
            is_literal = isinstance(value, ast.Constant | ast.JoinedStr)
            if is_literal and re.search(r"[A-Za-z},] [a-z]{2}", ast.unparse(value)):
                plain.append(f"{path}:{value.lineno}")
    assert plain == [], "Make each of these a Notice."


def test_every_notice_is_in_the_catalogue():
    known = {entry.msgid for entry in polib.pofile(f"{CATALOGUE}.po")}
    codes = {
        call.args[0].value
        for _path, _function, name, call in calls_in_the_product()
        if name == "Notice" and isinstance(call.args[0], ast.Constant)
    }
    assert codes - known == set(), "Run `make messages`, and translate these."


@pytest.fixture
def chinese_data(monkeypatch):
    monkeypatch.setattr(test_routes, "MARKUP", "样例")


def test_no_page_has_an_english_sentence(chinese_data, paths, cora, root):
    # These show a prompt, a release's own English card, and the API's reference.
    skipped = f"{test_routes.NO_PAGES}|/api/|.*<str:prompt>|.*/releases/<str:version>/$"
    found = {}
    for route, path in paths.items():
        if not re.match(skipped, route):
            person = cora if route.startswith("/p/") else root
            response = person.pages.get(path, headers=CHINESE, follow=True)
            response.close()
            if response.get("Content-Type", "").startswith("text/html") and not response.streaming:
                # The fixture's own questions have runs of two words.
                found[route] = english_in(response.text, words=3)
    assert {route: runs for route, runs in found.items() if runs} == {}


def test_failures_are_chinese_on_pages_and_english_elsewhere(project, cli, file, server, cora):
    rows = [
        {"question": "中国的首都是哪里？", "reference": "北京是中国的首都。"},
        {"question": "长江有多长？", "reference": "大约六千三百公里。"},
        {"question": "三加四等于几？", "reference": "7", "kind": "short"},
        {"question": ["甲", {"乙": 1}]},
        {"question": "选哪个？", "kind": "choice", "options": ["甲", "乙"], "reference": "丙"},
    ]
    log = file("".join(json.dumps(row) + "\n" for row in rows) + "坏行\n", "日志.jsonl")
    server.add(cli, "甲", "--retries", 0)
    with translation.override("zh-hans"):
        cli("ingest", "p", log)
        server.script = lambda call: fails(500, "The upstream is on fire")
        cli("difficulty", "p", "--models", "甲", status=1)
    replies = in_chinese(cora, "/p/p/replies/")
    assert "“The upstream is on fire”" in replies
    server.script = lambda call: says("北京", "length" if "长江" in call.prompt else "stop")
    cli("model", "edit", "甲", "--max-tokens", 5)
    cli("difficulty", "p", "--models", "甲")

    source = project.sources.get()
    pages = ["/p/p/jobs/", "/p/p/difficulty/", "/p/p/replies/", f"/p/p/ingest/{source.pk}/"]
    pages += [f"/p/p/queries/{query.pk}/" for query in project.queries.all()]
    shown = "".join(in_chinese(cora, path) for path in pages)
    assert english_in(shown + replies) == []
    for words in ("行被拒绝", "不是有效的 JSON", "没有任何问题得到评分", "的关键词", "词元的上限"):
        assert words in shown

    jobs = cora.client.get("/api/v1/projects/p/jobs/", headers=CHINESE).json()["results"]
    assert jobs[1]["error"] == (
        "No query could be scored: 3 because 甲 gave no usable answer (failed, HTTP 500)."
    )
    assert jobs[2]["warnings"][0].startswith("日志.jsonl: 3 of 6 rows rejected (line 4: the ")


def test_a_files_error_is_chinese_in_its_preview(project, file, cora):
    for content in (
        b"%PDF-1.4",
        "甲,乙\n一,二\n".encode(),
        '{"question": "你好"}\n坏行\n'.encode(),
    ):
        with file(content, "日志.csv").open("rb") as log:
            preview = cora.pages.post("/p/p/ingest/", {"uploads": log})
        assert english_in(in_chinese(cora, preview.url)) == []


def test_why_an_answer_is_unscored_is_chinese(adopt, cli, server, cora):
    questions = ["中国的首都是哪里？", "长江有多长？", "黄河有多长？"]
    adopt("1.0", *({"id": n, "question": q, "reference": "北京"} for n, q in enumerate(questions)))
    server.add(cli, "甲", "--retries", 0)
    replies = {"首都": says("北京"), "长江": says(""), "黄河": fails(500)}
    server.script = lambda call: next(replies[word] for word in replies if word in call.prompt)
    cli("evaluate", "p", "1.0", "--models", "甲")
    cli("evaluate", "p", "1.0", "--models", "甲")
    pages = ["/p/p/jobs/", "/p/p/leaderboard/1.0/answers/?model=甲"]
    shown = "".join(in_chinese(cora, path) for path in pages)
    assert english_in(shown) == []
    assert "甲 没有给出可用的回答（调用失败、HTTP 500）" in shown
    assert not re.search(r"\d minute", shown)


def test_text_with_no_code_is_shown_as_it_is(project, cli, file, cora):
    cli("ingest", "p", file('{"question": "为什么？"}\n坏行\n'))
    Rejection.objects.update(notices=None)
    assert "not valid JSON" in in_chinese(cora, f"/p/p/ingest/{project.sources.get().pk}/")


def test_erasure_reaches_the_values(load, project, cli, cora):
    private = "我去年春天因为海象的事被水族馆辞退了，还能申请贷款吗"
    (query,) = load(private)
    warning = Notice("no query has the id “%(id)s”", id=private)
    job = project.jobs.create(stage="ingest", state="failed", warnings=[warning])
    resumed = project.jobs.create(stage="dedup", state="failed", error=warning)
    cancel_job(COMMAND_LINE, resume_job(COMMAND_LINE, resumed))
    cli("erase", "p", query.pk)
    assert "海象" not in str(list(Job.objects.values()))
    assert not on_disk("海象")
    job.refresh_from_db()
    assert worded(job.warnings[0], "zh").startswith("没有编号为")


def test_the_data_card_can_be_chinese(adopt, cli, cora, tmp_path):
    row = {"id": 1, "question": "长江有多长？", "reference": "六千三百公里"}
    adopt("1.0", row)
    english = cora.get("projects/p/releases/1.0/card/")
    cli("publishing", "p", "--card-language", "fr", status=2)
    assert cli("publishing", "p", "--card-language", "zh", "--json").json["card_language"] == "zh"
    cli("taxonomy", "load", "p", "alignbench")
    adopt("1.1", row)
    assert (
        cora.client.get("/api/v1/projects/p/releases/1.0/card/", headers=CHINESE).json() == english
    )
    chinese = cora.get("projects/p/releases/1.1/card/")
    assert "## 来源" in chinese["markdown"]
    assert english_in(chinese["markdown"]) == []
    assert english_in(in_chinese(cora, "/p/p/releases/1.1/?try=1&format=alignbench")) == []

    out = tmp_path / "out"
    cli("export", "p", "1.1", "--out", out, "--format", "alignbench")
    cli("verify", out)
    assert english_in((out / "README.md").read_text("utf-8")) == []
    assert "needs all of its categories" in (out / "manifest.json").read_text("utf-8")
    assert 'name="card_language"' in cora.page("/p/p/publishing/")
    assert cora.patch("projects/p/publishing/", card_language="en")["card_language"] == "en"
