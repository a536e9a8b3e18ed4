import pytest

from curation.ingest.screening import Filters, screen
from curation.language import detect_language


@pytest.mark.parametrize(
    ("reason", "texts"),
    [
        ("empty", ["", " \n", "\u200b"]),
        ("greeting", ["Hi!", "hello there", "你好呀～", "在吗？", "Thank you."]),
        ("noise", ["???", "。。。", "asdfgh", "哈哈哈哈", "test", "[PHONE]"]),
        (
            "",
            [
                "你是谁",
                "爱？",
                "1+1",
                "C++",
                "Hi, why?",
                "你好吗",
                "🍎🍏",
                "1111",
                "π",
                "hello in French",
                "tree",
            ],
        ),
    ],
)
def test_only_what_is_plainly_no_question_is_dropped(reason, texts):
    assert {text: screen(text, "en", Filters()) for text in texts} == dict.fromkeys(texts, reason)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What does 画蛇添足 mean?", "en"),
        ("帮我改一下 for item in items: print(item)", "zh"),
        ("翻译下面文本\nThe cat is on the mat, and it is what you would expect of a cat.", "zh"),
        ("東京の天気はどうですか", "ja"),
        ("Quelle est la capitale du Pérou ?", "fr"),
        ("Hotels in Los Angeles", "en"),
        ("1+1=?", "und"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


def test_filters_are_project_settings_and_a_drop_can_be_undone(load, cli):
    cli("rules", "p", "--min-length", 4, "--max-length", 20, "--languages", "zh")
    queries = load("你是谁", "为什么天是蓝的", "为什么" * 9, "Why is it?", "1+1=?", "Hello")
    reasons = [row["dropped"] for row in cli("queries", "p").rows]
    assert reasons == ["too_short", None, "too_long", "language", None, "greeting"]
    assert (
        cli("query", "restore", "p", *(query.pk for query in queries), "--json").json["restored"]
        == 4
    )
