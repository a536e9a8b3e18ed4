"""A reply that 0.1.0 paid for is found again, by the same key."""

from dataclasses import replace

from benchwright.home import FIXTURES
from benchwright.models import LanguageModel
from tests.model_server import opinion, says

# As 0.1.0 stored them for this very flow: the purpose, and the hashes of question and settings.
KEYS = {
    ("answer", "89b295e41c7ad0bc0c312b71d1603cb5", "67140f0cc955d55191e3d795efdab5ae"),
    ("answer", "aa7e50967ffccab77d9c7833c0d59477", "fd279bbb74c0c87afcba605fec75967c"),
    ("answer", "b42d0d446d19054ef62b0aa36b6911a2", "59017296b2f28a35bbf04bb442b58dc5"),
    ("answer", "b42d0d446d19054ef62b0aa36b6911a2", "fd279bbb74c0c87afcba605fec75967c"),
    ("claims", "b42d0d446d19054ef62b0aa36b6911a2", "7089249b9bea0964c1d58575244049a3"),
    ("draft", "aa7e50967ffccab77d9c7833c0d59477", "35c5e8b7e971a988989c14bb43ee5f59"),
    ("judge", "aa7e50967ffccab77d9c7833c0d59477", "5b6fb4e19a343dc0a57a0641165aae98"),
    ("judge", "b42d0d446d19054ef62b0aa36b6911a2", "a3b8b339105c396cd294e16cbec9ece2"),
    ("screen", "89b295e41c7ad0bc0c312b71d1603cb5", "8e4eb5bc095f88f9a616f0d824d05974"),
    ("screen", "aa7e50967ffccab77d9c7833c0d59477", "9156141e7ed249d66c5af7f13441ebb0"),
    ("screen", "b42d0d446d19054ef62b0aa36b6911a2", "bedc398b8d693e6e397b0ab2069b91bf"),
}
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
    # As the upgrade marks every project that 0.1.0 made.
    project.keeps_alignbench_settings = True
    project.save()
    # A project that had screened has kept the prompts of that time.
    for name in ("screen.en", "screen.zh"):
        text = (FIXTURES / f"prompts/{name}.1.txt").read_text("utf-8")
        project.prompts.create(name=name, text=text)
    # A key holds the model's URL, and the server's port differs from run to run.
    stated = LanguageModel.endpoint.fget
    endpoint = property(lambda model: replace(stated(model), url=server.url))
    monkeypatch.setattr(LanguageModel, "endpoint", endpoint)
    server.script = reply_to
    # A drafter is not scored against itself, so the same model has a second name for that work.
    for name in ("m", "drafter"):
        cli("model", "add", name, "--url", "http://127.0.0.1:8130/v1", "--remote-name", "m")

    load(*ITEMS, "How do bees find their way home?")
    cli("screen", "p", "--model", "m")
    cli("draft", "p", "--model", "drafter")
    cli("difficulty", "p", "--models", "m", "--judge", "m", "--keep", 1)
    cli("audit", "p", "--model", "m", status=(0, 1))
    adopt("1.0", *ITEMS)
    cli("evaluate", "p", "1.0", "--models", "m", "--judge", "m")

    stored = set(project.answers.values_list("purpose", "prompt_hash", "settings"))
    assert stored == KEYS
