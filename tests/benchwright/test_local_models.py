import pytest

from benchwright.items.history import as_messages, message
from benchwright.items.messages import Messages
from benchwright.llm.local import LocalModel
from benchwright.llm.replies import ChatRequest

CAUSAL, SEQ2SEQ = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"


def ask(model, *questions, **how):
    requests = [ChatRequest(Messages.from_user(question), **how) for question in questions]
    replies = {index: reply for batch in model.answer(requests) for index, reply in batch.items()}
    return [replies[index] for index in range(len(questions))]


@pytest.mark.parametrize("name", [CAUSAL, SEQ2SEQ])
def test_a_batch_gives_the_answers_that_single_calls_give(name):
    model = LocalModel(name, 12)
    questions = [
        "Answer briefly, and in English: what colour is the sky on a clear day?",
        "Name a fruit.",
    ]
    together = ask(model, *questions)
    assert together == [ask(model, question)[0] for question in questions]
    assert "blue" in together[0].text.lower() or "sky" in together[0].text.lower()
    assert together[0].text != together[1].text
    sampled = ask(model, *questions, temperature=1)
    assert sampled[1:] == ask(model, questions[1], temperature=1)
    assert together != sampled != ask(model, *questions, temperature=1, sample=1)


def test_a_chat_model_answers_in_its_template_and_a_cut_is_marked():
    short, long = ask(
        LocalModel(CAUSAL, 16), "What is the capital of France?", "Write a long story."
    )
    assert "Paris" in short.text
    assert "assistant" not in short.text
    assert long.status == "cut_off"


def test_a_question_that_the_model_cannot_read_is_a_failure():
    chinese, endless = ask(LocalModel(SEQ2SEQ, 8), "中国的首都是哪里？", "word " * 2000)
    assert (chinese.status, endless.status) == ("failed", "too_long")


def test_a_history_goes_through_the_chat_template_or_else_as_a_script():
    history = [message("system", "Be brief."), message("user", "Hi"), message("assistant", "Yo")]
    messages = as_messages(history, "Why?")
    model = LocalModel(CAUSAL, 4)

    def prompt():
        return model._tokenizer.decode(model._encode(messages))

    assert "system\nBe brief.<|im_end|>\n<|im_start|>user\nHi<|im_end|>" in prompt()
    model._tokenizer.chat_template = (
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "<{{ messages[0].content }}>"
    )
    assert (
        prompt() == "<System: Be brief.\n\nUser: Hi\n\nAssistant: Yo\n\nUser: Why?\n\nAssistant:>"
    )


def test_add_list_test_and_remove(cli):
    cli("model", "add", "smol", "--local", CAUSAL, "--max-tokens", 16)
    assert "other settings" in cli("model", "add", "smol", "--local", SEQ2SEQ, status=1).err
    assert [model["name"] for model in cli("model", "list", "--json").json["models"]] == ["smol"]
    assert "Paris" in cli("model", "test", "smol", "--json").json["answer"]
    cli("model", "remove", "smol")
    assert "no model “smol”" in cli("model", "test", "smol", status=1).err


def test_a_model_that_cannot_be_loaded_stops_a_run_before_any_row(cli, project, file, tmp_path):
    cli("model", "add", "hollow", "--local", tmp_path)
    error = cli("run", "p", file(["Why?"]), "--models", "hollow", status=1).err.splitlines()[-1]
    assert error.startswith(f"Error: The model {tmp_path} cannot be downloaded or loaded")
    assert not project.queries.exists()
