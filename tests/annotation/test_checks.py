"""The texts here are model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.checks.base import CheckInput
from annotation.checks.catalogue import CHECKS
from curation.privacy.redaction import Redactor


def found(question, reference, *quotes, **more):
    evidences = [{"url": "", "quote": quote} for quote in quotes]
    item = CheckInput(
        question=question, reference=reference, evidences=evidences, redactor=Redactor({}), **more
    )
    return {f.name: f for check in CHECKS.values() for f in check.find(item)}


@pytest.mark.parametrize(
    ("question", "reference", "quote", "words", "instead"),
    [
        (
            "这座桥有多长？",
            "这座大桥全长36公里。",
            "大桥于次年通车，大桥全长55千米。",
            "36公里",
            "55千米",
        ),
        (
            "这支球队拿过几次冠军？",
            "这支球队拿过三次冠军。",
            "该球队共5次获得冠军。",
            "三次",
            "5次",
        ),
        ("故宫哪年建成？", "故宫于1406年建成。", "故宫在1420年建成。", "1406年", "1420年"),
        ("澳大利亚的首都是哪里？", "首都是悉尼。", "堪培拉是澳大利亚的首都。", "悉尼", "堪培拉"),
        (
            "How tall is the tower?",
            "The tower is 300 metres tall.",
            "The tower stands 330 m tall.",
            "300 metres",
            "330 m",
        ),
        (
            "When did the wall fall?",
            "The wall fell on 9 October 1989.",
            "The wall fell on November 9, 1989.",
            "October",
            "November",
        ),
        (
            "What is Australia's capital?",
            "It is Sydney.",
            "The capital of Australia is Canberra.",
            "Sydney",
            "Canberra",
        ),
        (
            "What is Australia's capital?",
            "Sydney.",
            "Canberra is the capital of Australia.",
            "Sydney",
            "Canberra",
        ),
        (
            "Its size?",
            "Japan has 126 billion people.",
            "Japan has 126 million people.",
            "126 billion people",
            "126 million people",
        ),
        ("土星多大？", "土星是太阳系第三大行星。", "土星是太阳系第二大行星。", "三大", "二大"),
        ("How cold?", "Absolute zero is 273 °C.", "Absolute zero is −273 °C.", "273 °C", "−273 °C"),
        ("珠峰多高？", "珠峰高8611米。", "The summit is at 8,849 m.", "8611米", "8,849 m"),
    ],
)
def test_a_conflict_marks_the_words_and_names_the_other(question, reference, quote, words, instead):
    finding = found(question, reference, quote)["evidence-conflict"]
    ((start, end),) = finding.marks
    assert (reference[start:end], finding.note) == (words, instead)


@pytest.mark.parametrize(
    ("question", "reference", "quote"),
    [
        ("珠峰多高？", "珠峰高约8849米。", "珠峰高8848.86米，北坡大本营海拔5200米。"),
        ("这座桥有多长？", "大桥全长55公里。", "大桥全长55000米，其中隧道长6700米。"),
        ("该国有多少人？", "该国约有14亿人。", "该国总人口为1,411,750,000人。"),
        ("两级相差多少？", "甲级66公斤，乙级57公斤，相差9公斤。", "甲级62至66公斤，乙级57公斤。"),
        ("他哪年出生？", "他出生于1879年。", "他1879年出生，1905年发表论文。"),
        ("How tall is it?", "It is about 330 metres tall.", "It is 1,083 ft tall."),
        (
            "Who wrote Hamlet?",
            "William Shakespeare wrote Hamlet.",
            "Hamlet is a tragedy by William Shakespeare, set in Denmark.",
        ),
        ("珠峰多高？", "珠峰高8849米，是世界最高峰。", "The summit is at 8,849 m."),
        (
            "When?",
            "It landed on July 20, 1969.",
            "It landed on the Moon on 1969-07-20 at 20:17 UTC.",
        ),
        ("How hot?", "Water boils at 212 °F.", "Water boils at 100 °C."),
        ("水的化学式是什么？", "H₂O", "水的化学式为H2O，由氢、氧两种元素组成。"),
        (
            "How fast is light?",
            r"$3 \times 10^8$ m/s.",
            "Light covers 299,792,458 metres a second.",
        ),
        ("Is Pluto a planet?", "No.", "In 2006 the IAU made Pluto a dwarf planet."),
        ("多重？", "甲级是62-66公斤。", "甲级62至66公斤。"),
        ("哪些是哺乳动物？A.鲸 B.鲨 C.蝙蝠", "AC", "鲸和蝙蝠都是哺乳动物。"),
    ],
)
def test_a_reference_that_its_quote_backs_is_left_alone(question, reference, quote):
    assert found(question, reference, quote) == {}


@pytest.mark.parametrize(
    ("name", "question", "reference", "words"),
    [
        (
            "reference-cut-off",
            "Why?",
            "It scatters short waves more than long ones, because",
            "nes, because",
        ),
        ("reference-cut-off", "怎么写？", "这样写：\n```python\nprint(1)", "hon\nprint(1)"),
        ("reference-language", "天空为什么是蓝色的？", "It is the scattering of light.", ""),
        ("reference-language", "Why is the sky blue?", "因为大气散射蓝光。", ""),
        ("broken-tex", "Half?", r"It is $\frac{1}{2$.", "{"),
        ("broken-tex", "Half?", r"It is \(\frac{1}{2}.", r"\("),
        ("broken-tex", "Half?", r"$$\begin{matrix} 1 $$", r"\begin{matrix}"),
        ("goes-stale", "谁保持着纪录？", "目前的纪录是9秒58。", "目前"),
        ("goes-stale", "Who is the current champion?", "Ann Lee.", "Ann Lee."),
        ("personal-data", "Whom do I ask?", "Write to nina@mail.org for it.", "nina@mail.org"),
    ],
)
def test_a_fault_of_form_is_found(name, question, reference, words):
    assert {key: f.words for key, f in found(question, reference).items()} == {name: words}


@pytest.mark.parametrize(
    ("question", "reference"),
    [
        ("Capital?", "Paris"),
        ("请翻译成英文：这是一只猫", "It is the cat of the house."),
        ("写个函数", "def f(a):\n    return a and the(a) is None"),
        ("Cost?", r"It costs $5, or $\frac{1}{2}$ of $10."),
        ("Set?", r"The set $\{1, 2\}$ and $\left(x\right)$, as in `\frac{`."),
        ("谁保持着纪录？", "截至2024年，目前的纪录是9秒58。"),
        ("小明去年7岁，今年几岁？", "小明今年8岁。"),
        ("写封信", "你好。近来可好。我很想念你。\n\n小王"),
    ],
)
def test_sound_text_raises_nothing(question, reference):
    assert found(question, reference) == {}


PIECES = [
    "$",
    "\\",
    "{",
    "}",
    "\\frac",
    "1",
    "9.5",
    "万",
    "年",
    "米",
    "十",
    "二",
    "第",
    "北京",
    "İ",
    "May ",
    " ",
    "\n",
    "。",
    "```",
    "m",
    "٣",
    "²",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@given(texts, texts, texts)
def test_marks_lie_within_any_reference(question, reference, quote):
    for finding in found(question, reference, quote).values():
        assert all(0 <= start <= end <= len(reference) for start, end in finding.marks)


def test_the_audit_of_alignbench(project, cli, data):
    cli("ingest", "p", data / "alignbench/v1.1.jsonl")
    counts = cli("audit", "p", "--json").json["checks"]
    flags = {int(row["source_id"]): set(row["flags"]) for row in cli("queries", "p").rows}
    doubted = {number for number in flags if flags[number] & {"evidence-conflict", "evidence-weak"}}
    assert {14, 20, 102} <= doubted
    assert "url-invalid" in flags[51]
    padded = cli("findings", "p", "--check", "url-padded", "--json").json["findings"]
    assert (len(padded), counts["url-padded"]) == (69, len({each["query"] for each in padded}))
    lines = (data / "alignbench/evidence-labels.jsonl").read_text("utf-8").splitlines()
    labels = {row["question_id"]: row["label"] for row in map(json.loads, lines)}
    sound = {number for number in labels if labels[number] == "supported"}
    assert len(doubted & sound) <= 0.15 * len(sound)
    assert len(doubted & labels.keys() - sound) >= 0.5 * len(labels.keys() - sound)
