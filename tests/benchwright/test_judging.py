import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.judging.builtin import against_panel, against_reference


def scores(question, reference, *answers):
    return [against_reference(question, reference, answer).score for answer in answers]


def test_the_score_is_graded():
    full, part, none = scores(
        "Which countries are doubly landlocked?",
        "Liechtenstein and Uzbekistan",
        "They are Uzbekistan and Liechtenstein.",
        "Only Uzbekistan.",
        "Bolivia and Chad.",
    )
    assert (full, none) == (10, 0)
    assert 0 < part < 10


def test_chinese_is_compared_without_spaces():
    right, wrong = scores(
        "《红楼梦》的作者是谁？", "作者是曹雪芹", "是曹雪芹写的。", "作者是罗贯中。"
    )
    assert right > 8 > 2 > wrong


def test_repeating_the_question_earns_little():
    question = "What is the capital of Australia?"
    echo, right = scores(question, "The capital of Australia is Canberra.", question, "Canberra")
    assert echo < 2 < 8 < right


def test_numbers_are_compared_by_value():
    assert scores("How many?", "1,200.50", "1200.5", "12005") == [10, 0]


def test_a_panel_that_agrees_scores_higher_than_one_that_does_not():
    question = "What is the capital of France?"
    assert against_panel(question, "Paris", ["It is Paris.", "paris"]).score == 10
    assert against_panel(question, "Paris", ["Lyon", "Nice"]).score == 0


@given(st.text(), st.text(), st.text())
def test_any_text_gets_a_score_on_the_scale(question, one, other):
    assert 0 <= against_reference(question, one, other).score <= 10
    assert 0 <= against_panel(question, one, [other]).score <= 10
    assert against_reference(question, one, one).score == 10


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("-5", "x = -5", "5"),
        ("1/2", "It is 1/2.", "2/1"),
        ("0.5", ".5", "5"),
        ("正确", "这句话正确。", "不正确"),
        ("A", "A is right.", "The answer is B, a planet"),
        ("9.9", "9.9", "Which is larger, 9.11 or 9.9?"),
    ],
)
def test_short_references(reference, right, wrong):
    assert scores("Which is larger, 9.11 or 9.9?", reference, right, wrong) == [10, 0]
