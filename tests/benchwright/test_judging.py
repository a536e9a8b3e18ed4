import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.items.finals.choices import chosen_in
from benchwright.judging.builtin.features import JudgeInput
from benchwright.judging.builtin.scoring import PanelInput, against_panel, score
from curation.inference.judges.local import configured_encoder, configured_reader


def scores(question, reference, *answers):
    exhibits = [JudgeInput(question, reference, answer) for answer in answers]
    return [verdict.score for verdict in score(exhibits, configured_encoder)]


def agreement(question, answer, *others):
    return against_panel([PanelInput(question, answer, others)], configured_encoder)[0].score


def test_the_score_is_graded():
    full, part, none = scores(
        "Which countries are doubly landlocked?",
        "Liechtenstein and Uzbekistan",
        "They are Uzbekistan and Liechtenstein.",
        "Only Uzbekistan.",
        "Bolivia and Chad.",
    )
    assert full > 8 > part > 2 > none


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
    assert agreement(question, "Paris", "It is Paris.", "paris") > 8
    assert agreement(question, "Paris", "Lyon", "Nice") < 3
    assert agreement(question, "I don't know.", "I don't know.") == 0


@given(st.text(), st.text(), st.text())
def test_any_text_gets_a_score_on_the_scale(question, one, other):
    assert 0 <= scores(question, one, other)[0] <= 10
    assert 0 <= agreement(question, one, other) <= 10
    assert scores(question, f"{one} word", f"{one} word") == [10]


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


def test_meaning_counts_and_refusing_or_looping_does_not():
    reference = "Plants turn sunlight, water and carbon dioxide into sugar and release oxygen."
    reworded, wrong, refusal, loop = scores(
        "What happens in photosynthesis?",
        reference,
        "Using light, a plant makes glucose from CO2 and water, giving off oxygen.",
        "Rocks are worn down by wind and rain.",
        "I'm sorry, I cannot answer that.",
        "Plants turn sunlight into plants. " * 40,
    )
    assert reworded > 5 > max(wrong, refusal, loop)


def test_a_worked_solution_is_judged_by_its_result():
    right, wrong = scores(
        "A pen costs 3 dollars. What do 14 pens cost?",
        "14 × 3 = 42 dollars.",
        "Fourteen of them come to $42.",
        "We work out 14 × 3 = 44 dollars.",
    )
    assert right > 7 > 4 > wrong


@pytest.mark.parametrize(
    "wrong",
    [
        "She has 6 * 4 = 24 eggs and uses 24 - 5 = 19. So the answer is 29.",
        "She has 6 * 4 = 24 eggs. She uses 5, so 24 + 5 = 29 are left.",
        "She has 29 left, not 19.",
        "It could be 17, 19 or 21.",
        "19 is wrong; 18 are left.",
        "15, 16, 17, 18, 19, 20",
    ],
)
@pytest.mark.parametrize("reference", ["19", "She has 6 * 4 = 24 eggs, so 24 - 5 = 19 are left."])
def test_a_wrong_denied_or_guessed_result_fails(reference, wrong):
    question = "Ann has 6 boxes of 4 eggs, and uses 5. How many are left?"
    right, failed = scores(question, reference, "That leaves nineteen, so the answer is 19.", wrong)
    assert right > 7 > 4.5 > failed


def test_the_nli_model_tells_the_same_words_from_the_same_meaning(nli):
    cases = [
        JudgeInput("Why does ice float?", "Ice is lighter than water.", answer)
        for answer in ("Water is heavier than ice.", "Ice is heavier than water.")
    ]
    right, wrong = score(cases, configured_encoder, configured_reader())
    assert right.score > 6 > 4 > wrong.score
    assert "contradicts" in wrong.reasons


def test_a_score_does_not_depend_on_the_other_answers():
    texts = ["Canberra is the capital.", "It is Sydney, the largest city by far."]
    question = "What is Australia's capital?", "The capital is Canberra, an inland city."
    assert scores(*question, *texts) == [scores(*question, text)[0] for text in texts]


@pytest.mark.parametrize(
    ("reply", "letters"),
    [
        ("The answer is (B).", "B"),
        ("A is wrong. 答案：C", "C"),
        ("b) blue", "B"),
        ("I would say green.", "C"),
        ("A colour is hard to pick.", ""),
        ("The answer is A or B.", ""),
        ("Not red.", ""),
        ("D", ""),
    ],
)
def test_a_choice_is_read_and_never_guessed(reply, letters):
    assert chosen_in(reply, {"A": "red", "B": "blue", "C": "green"}) == letters
