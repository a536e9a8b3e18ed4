import pytest

from benchwright.models import LanguageModel
from tests.model_server import fails, says
from tests.support import on_disk

KEY = "sk-made-up-0123456789"


def test_adding_calls_nothing_and_a_test_calls_once(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.add(cli, "m")
    assert server.calls == []
    assert cli("model", "test", "m", "--json").json["answer"] == "OK"
    (call,) = server.calls
    assert (call.path, call.headers.get("Authorization")) == ("/v1/chat/completions", None)


def test_a_key_goes_to_the_server_and_nowhere_else(cli, server, root, load, monkeypatch, caplog):
    server.add(cli, "m", "--key-env", "M_KEY")
    assert "M_KEY, which is not set" in cli("model", "test", "m", status=1).err
    monkeypatch.setenv("M_KEY", KEY)
    load("Why?")
    shown = []
    for response in (fails(401, f"Bad key {KEY}"), fails(400, KEY), says(f"{KEY}!", "odd")):
        server.script = lambda call, response=response: response
        shown += [cli("model", "test", "m", status=1), cli("draft", "p", "--model", "m", status=1)]
        shown += [root.page(path) for path in ("/models/", "/p/p/replies/", "/p/p/jobs/")]
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in f"{shown} {caplog.text}"
    assert not on_disk(KEY)


@pytest.mark.parametrize(
    "options",
    [
        ("--key-env", KEY),
        ("--url", f"http://user:{KEY}@127.0.0.1/v1"),
        ("--url", "ftp://127.0.0.1"),
        ("--concurrency", 0),
        ("--temperature", "nan"),
        ("--price-in", 1),
        ("--preset", "nobody"),
        ("--extra-body", '{"messages": []}'),
    ],
)
def test_bad_settings_are_refused(cli, options):
    call = ("model", "add", "m", "--url", "http://127.0.0.1:9/v1", "--remote-name", "m")
    assert KEY not in cli(*call, *options, status=1).err
    assert not LanguageModel.objects.exists()


def test_a_preset_gives_the_url_and_a_url_the_preset(cli):
    added = cli("model", "add", "a", "--preset", "zhipu", "--remote-name", "glm", "--json").json
    assert added["url"].endswith("/api/paas/v4")
    added = cli("model", "add", "b", "--url", added["url"], "--remote-name", "glm", "--json").json
    assert added["preset"] == "zhipu"


def test_azures_address_with_an_api_version_is_answered_with_the_one_to_use(cli):
    host = "https://team.openai.azure.com"
    call = ("model", "add", "m", "--remote-name", "mine", "--json", "--url")
    old = f"{host}/openai/deployments/mine/chat/completions?api-version=2024-10-21&api-key={KEY}"
    refused = cli(*call, old, status=1).err
    assert f"{host}/openai/v1. Give that URL" in refused
    assert KEY not in refused
    assert cli(*call, f"{host}/openai/v1/").json["url"] == f"{host}/openai/v1"


def test_by_page_and_api(server, root, cora):
    root.page("/models/", {"name": "org/m", "url": server.url, "remote_name": "m"})
    assert "answered" in root.page("/models/org/m/test/", {})
    edited = root.patch("models/org/m/", concurrency=2, price_in=1, price_out=2)
    assert (edited["concurrency"], edited["retries"]) == (2, 4)
    assert root.patch("models/org/m/", concurrency=None)["concurrency"] == 8
    assert root.post("models/org/m/test/")["answer"] == "OK"
    root.page("/models/org/m/", {"url": server.url, "remote_name": "other"})
    assert root.get("models/org/m/")["remote_name"] == "other"
    refused = root.page(
        "/models/", {"name": "n", "url": server.url, "remote_name": "n", "key_env": KEY}
    )
    assert "in capitals" in refused
    assert KEY not in refused
    cora.post("models/org/m/test/", 403)
    cora.patch("models/org/m/", 403, url=server.url)
    cora.page("/models/org/m/", status=403)


def test_another_preset_brings_its_limits_but_for_those_that_were_set(cli, server):
    server.add(cli, "m", "--context", 100)
    model = cli("model", "edit", "m", "--preset", "ollama", "--json").json
    assert (model["concurrency"], model["context"]) == (1, 100)
    assert "asked again" in cli("model", "edit", "m", "--remote-name", "other").err
