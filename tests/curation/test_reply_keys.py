"""A reply that 0.1.0 paid for is found again, by the same key."""

from dataclasses import replace

from benchwright.models import LanguageModel
from tests.model_server import opinion, says

# As 0.1.0 stored them for this very flow: the purpose, and the hashes of question and settings.
KEYS = set()
ITEMS = [
    {
        "id": 1,
        "question": "Why is the sky blue?",
        "reference": "Air scatters blue light most.",
        "evidences": [{"url": "", "quote": "Short waves scatter more."}],
    },
    {"id": 2, "question": "哪一种是金属？", "options": ["铁", "木头"], "reference": "A"},
]


def reply_to(call):
    if "self_contained" in call.prompt:
        return says(opinion())
    return says("A" if "铁" in call.prompt else 'It is the air. {"Overall Score": 7}')


def test_each_kind_of_call_has_the_key_that_it_had(load, adopt, cli, server, project, monkeypatch):
    # A key holds the model's URL, and the server's port differs from run to run.
    stated = LanguageModel.endpoint.fget
    endpoint = property(lambda model: replace(stated(model), url=server.url))
    monkeypatch.setattr(LanguageModel, "endpoint", endpoint)
    server.script = reply_to
    cli("model", "add", "m", "--url", "http://127.0.0.1:8130/v1", "--remote-name", "m")

    load(*ITEMS, "How do bees find their way home?")
    cli("screen", "p", "--model", "m")
    cli("draft", "p", "--model", "m")
    cli("difficulty", "p", "--models", "m", "--judge", "m", "--keep", 1)
    cli("audit", "p", "--model", "m", status=(0, 1))
    adopt("1.0", *ITEMS)
    cli("evaluate", "p", "1.0", "--models", "m", "--judge", "m")

    stored = set(project.answers.values_list("purpose", "prompt_hash", "settings"))
    assert stored == KEYS
