"""The texts here are model-written, and their personal data is made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.privacy.redaction import Redactor
from curation.privacy.suspects import find_suspects

# Put together here, so that no scanner takes this file for a leak.
KEY = "sk-" + "proj-Ab3" * 4

CAUGHT = {
    "EMAIL": [
        "Write to <li.wei+x@mail.example.co.uk>.",
        "发到<ｗｅｉ＠ｅｘａｍｐｌｅ．ｃｎ>吧",
        "Ask <jo@corp.internal> or <x@self.com> about it",
        "Send the PyTorch tensor to <ann@example.org>",
        "My email is <jo@acme.data>",
    ],
    "PHONE": [
        "我的号是<１３９００００１２３４>，谢谢",
        "有事找<139-0000-1234>",
        "公司总机<(010) 6552 9988>",
        "It is <+44 20 7946 0958> 24 hours a day",
        "Try <(212) 555-0147>.",
        "Please call me on <020 7946 0958>.",
        "Call Dr. Smith at <01 23 45 67 89> tomorrow",
        "My mobile is <91234567>",
        "Fax: <030/901820>",
        "<0412 345 678> is my phone number",
        "My phone number has changed, the new one is <98765 43210>",
        "Phones: <2345 6789> or <2345 6790>",
        "电话<13812345678> 台州市椒江区",
        "手机号<13812345678>米女士",
        "<13812345678>/<13987654321>都打不通",
        "有事打<6552 9988>找王老师",
        "WhatsApp me on <98765 43210> for the list.",
        "Call me any time at <415-555-0132>",
        "微信vx<13812345678>",
        r'{"t": "hi\n<13812345678>"}',
        "Phones: <5550001>, <5550002>, <5550003>",
        "请拨打<28881234>",
    ],
    "ID_NUMBER": [
        "查一下<11010519491231002X>",
        "身份证号<110105491231002>",
        "香港身份證<A123456(3)>",
    ],
    "PASSPORT": ["护照号<E12345678>丢了", "My passport number is <533380006>."],
    "PLATE": ["<粤B·12345>违章了", "<京AD12345>", "My licence plate is <AB12 CDE>."],
    "SSN": ["It shows <536-22-8745>", "ssn <536228745>"],
    "CARD": [
        "Charge <5555 5555 5555 4444> 12/27",
        "<3782 822463 10005>",
        "my card <4111111111111111> times out",
        "Maestro card <501800000009>",
        "卡号<6200000000000000001>",
    ],
    "IBAN": ["Pay <DE89 3704 0044 0532 0130 00> from home", "<GB82WEST12345698765432>"],
    "IP_ADDRESS": [
        "Who is <203.0.113.57>?",
        "我的IP是<192.168.1.23>",
        "My router's address is <203.0.113.57>/24, is that safe?",
        "The router was attacked from <203.0.113.57>.",
        "Open http://<203.0.113.57>/24/subnet",
        "ping <2001:db8::8a2e:370:7334>",
    ],
    "API_KEY": [f'OpenAI(api_key="<{KEY}>")', "Authorization: Bearer <a1b2c3d4e5f6a7b8c9d0>"],
    "PASSWORD": [
        "postgres://app:<p@ss:w0rd>@db.example.org/x",
        "https://example.org/?password=<swordfish>&a=1",
        "密码是<abc12345>",
    ],
}
HARMLESS = [
    "13812345678乘以2等于多少",
    "Is 4111111111111111 a prime?",
    "What is 13812345678 + 13912345678?",
    "Solve 555-123-4567 = x",
    "圆周率是3.14159265358979",
    "中国有14117787240人吗",
    "订单号13812345678还没发货",
    "ISBN 978-0-306-40615-7",
    "Call me on 2024-03-15 or 15.03.2024",
    "The phone sold 12000000 units, and the phone costs 1299999",
    "这款手机销量达到了12345678",
    "Why is the call stack 1048576 deep?",
    "手机 2000-3000 有什么推荐，小米手机14 2024 256G多少钱",
    "Compute 123-45-6789. Factor 4111111111111111.",
    "GDP grew by 13500000000, 彩票号码 03 12 18 25 31 33",
    "Cell 1234567 is empty. My number is 123456, guess if it is even.",
    "Where is +40.7128 -74.0060? I updated the driver to 31.0.15.46",
    "The key is customer_order_id_2024_v2 and my password is sha256 hashed",
    "call foo(12345678)",
    "long n = 13812345678;",
    "timestamp 1700000000000 and max int 2147483647",
    "Convert 01011010110 to decimal",
    "Upgrade from version 10.2.33.4 to 1.2.3.4 with Chrome/120.0.6099.71",
    "Listen on 127.0.0.1 or 0.0.0.0, in 10.0.0.0/8 with mask 255.255.255.0",
    "git clone git@github.com:a/b.git; npm i react@18.2.0; icon@2x.png",
    "y = weights@x.data; a[1::2]; std::vector at 12:30:45",
    "Why does x@self.weight fail, and h@self.fc or q@np.linalg.inv?",
    "Is inputs@layer.weights faster? 为什么用@app.route，矩阵乘法a@proj.wq报错",
    "A router has 10.0.1.40/27 on one side. Can it reach 10.0.1.70?",
    "Is 172.16.5.9/20 usable? And fd12:3456:789a::5/64?",
    "某主机的地址是202.118.1.130/26，它的广播地址是多少？",
    "550e8400-e29b-41d4-a716-446655440000",
    "最新RX6600显卡怎么样",
    "api_key = os.environ['OPENAI_API_KEY']; password = hashlib.sha256(x)",
    "http://localhost:8000/a@b and redis://:${PASSWORD}@host",
    "In 2019 2020 2021 2022, sales rose",
]


def redact(text, **rules):
    return Redactor(rules.pop("patterns", {}), **rules).redact(text, set())


@pytest.mark.parametrize(
    ("kind", "marked"), [(k, text) for k, texts in CAUGHT.items() for text in texts]
)
def test_personal_data_is_replaced_and_nothing_else(kind, marked):
    parts = marked.replace(">", "<").split("<")
    expected = "".join(f"[{kind}]" if at % 2 else part for at, part in enumerate(parts))
    assert redact("".join(parts)) == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_maths_dates_versions_and_code_stay(text):
    assert redact(text) == text


def test_a_project_adds_patterns_and_allows_values():
    text = "EMP-1234 mailed Help@example.org and me@example.org on 139 0000 1234"
    rules = {"patterns": {"STAFF": r"EMP-\d+"}, "allowed": ["help@example.org", "13900001234"]}
    assert redact(text, **rules) == "[STAFF] mailed Help@example.org and [EMAIL] on 139 0000 1234"


def test_a_fields_name_says_what_its_value_is():
    value = {
        "name": "Dana Whitfield",
        "userPhone": "5551234567",
        "count": "5551234567",
        "to": [{"a@example.org": None}],
    }
    redacted = {
        "name": "[NAME]",
        "userPhone": "[PHONE]",
        "count": "5551234567",
        "to": [{"[EMAIL]": None}],
    }
    assert Redactor({}).redact_value(value, set()) == redacted


PIECES = [
    part
    for texts in CAUGHT.values()
    for text in texts
    for part in text.replace(">", "<").split("<")
]


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*PIECES, *HARMLESS])
        | st.text("0123456789 -.@:+[]x号A１", max_size=14)
        | st.text(max_size=4),
        max_size=6,
    )
)
def test_redaction_is_idempotent(pieces):
    for rules in ({}, {"patterns": {"WORD": "[A-Z]{3,}"}}):
        once = redact("".join(pieces), **rules)
        assert redact(once, **rules) == once


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("My name is Dana Whitfield and I need a CV", ["Dana Whitfield"]),
        ("我叫王小明，住在朝阳区建国路88号", ["王小明", "在朝阳区建国路88号"]),
        ("Deliver to 42 Maple Grove Avenue today", ["42 Maple Grove Avenue"]),
        ("Who was Isaac Newton? 李白是谁？我是学生，坐中山路2号线", []),
    ],
)
def test_names_and_addresses_are_flagged(text, words):
    assert [found for _check, found in find_suspects(text)] == words


def test_the_public_cases(data):
    texts = [
        json.loads(line)["text"]
        for line in (data / "privacy/cases.jsonl").read_bytes().splitlines()
    ]
    caught = [text for text in map(redact, texts) if "[" in text and not {*"@0123456789"} & {*text}]
    assert len(caught) >= 54


def test_ingest_changes_no_maths_or_logic_question_of_alignbench(data, cli, project):
    path = data / "alignbench/v1.1.jsonl"
    cli("ingest", "p", path)
    given = map(json.loads, path.read_bytes().splitlines())
    pairs = [
        (a, b)
        for a, b in zip(given, cli("queries", "p").rows, strict=True)
        if a["category"] in ("数学计算", "逻辑推理")
    ]
    assert len(pairs) > 200
    for before, after in pairs:
        assert (after["question"], after["reference"], after["dropped"]) == (
            before["question"],
            before["reference"],
            None,
        )
