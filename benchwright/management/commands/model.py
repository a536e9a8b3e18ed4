import json
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from typing import Any, NamedTuple

from benchwright.command import ProductCommand, Result, read_text
from benchwright.llm.presets import PRESETS
from benchwright.model_settings import actions
from benchwright.model_settings.api import LanguageModelSerializer
from benchwright.model_settings.options import LOCAL_MAX_TOKENS, OPTIONS, PROMPTS, REMOTE_MAX_TOKENS
from benchwright.models import LanguageModel


class _Flag(NamedTuple):
    name: str
    parse: Callable[[str], Any]
    metavar: str
    help: str


_FLAGS = [
    _Flag("--local", str, "HF_ID", "a hub id or a folder, to run on this machine"),
    _Flag("--url", str, "U", "the server's address, up to /chat/completions"),
    _Flag("--remote-name", str, "M", "the model's name on that server"),
    _Flag("--key-env", str, "VAR", "the environment variable that holds the key"),
    _Flag("--preset", str, "P", f"{', '.join(PRESETS)} (default: by the URL)"),
    _Flag("--price-in", float, "X", "of a million input tokens"),
    _Flag("--price-out", float, "X", "of a million output tokens"),
    _Flag(
        "--max-tokens", int, "N", f"the output cap ({REMOTE_MAX_TOKENS}; local: {LOCAL_MAX_TOKENS})"
    ),
    _Flag("--context", int, "N", "fail prompts of more tokens without sending them"),
    _Flag("--concurrency", int, "N", "calls at once (8, or the preset's)"),
    _Flag("--rate-limit", int, "N", "calls a minute (no limit)"),
    _Flag("--deadline", float, "SECONDS", "for a whole call (300)"),
    _Flag("--retries", int, "N", "after a fault that may pass (4)"),
    _Flag("--temperature", float, "T", "from 0 to 2 (0)"),
    _Flag(
        "--extra-body", json.loads, "JSON", "more fields for each request; a null leaves one out"
    ),
    _Flag("--system-prompt", str, "FILE", "sent before each question that it answers"),
    _Flag("--judge-prompt", str, "FILE", "its own prompt, for a dedicated judge"),
]
_SWITCHES = {
    "--stream": "have replies streamed (off)",
    "--score-cut-off": "score answers that reach the cap (off; local: on)",
}


class Command(ProductCommand):
    help = "Add, change, list, test or remove the models that answer, judge, screen and draft."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, edit, _list, test, remove = self.add_verbs(
            parser,
            add="register a model; nothing is called or downloaded",
            edit="change its settings; an empty value restores the default",
            list="show the registered models",
            test="ask a model one question",
            remove="forget a model; its answers stay",
        )
        for verb in (add, edit, test, remove):
            verb.add_argument("name", metavar="NAME")
        for verb in (add, edit):
            for flag in _FLAGS:
                verb.add_argument(
                    flag.name,
                    type=_or_none(flag.parse),
                    default=SUPPRESS,
                    metavar=flag.metavar,
                    help=flag.help,
                )
            for name, text in _SWITCHES.items():
                verb.add_argument(name, action=BooleanOptionalAction, default=SUPPRESS, help=text)

    def run(self, **options: Any) -> Result:
        match options["verb"]:
            case "add" | "edit":
                return self._save(options)
            case "test":
                call = actions.try_model(self.actor, options["name"])
                self.say(f"{actions.TEST_QUESTION}\n{call.name}, {call.seconds} s: {call.answer}")
                if call.reason:
                    self.warn(call.reason)
                return vars(call)
            case "remove":
                actions.remove_model(self.actor, options["name"])
                self.say(f"Removed {options['name']}.")
                return {"name": options["name"]}
        models = LanguageModel.objects.all()
        self.table(
            ["Name", "Model", "Server", "Key in", "Output cap"],
            [(m.name, m.local or m.remote_name, m.url, m.key_env, m.max_tokens) for m in models],
        )
        return {"models": [LanguageModelSerializer(model).data for model in models]}

    def _save(self, options: dict[str, Any]) -> Result:
        given = {name: options[name] for name in OPTIONS if name in options}
        given |= {name: read_text(given[name]) for name in PROMPTS if given.get(name)}
        if options["verb"] == "edit":
            before = actions.find_model(options["name"])
            model = actions.edit_model(self.actor, options["name"], **given)
            if model.identity() != before.identity() or model.system_prompt != before.system_prompt:
                self.warn("Its stored replies are for the old settings, so it will be asked again.")
        elif "local" in given or ("remote_name" in given and given.keys() & {"url", "preset"}):
            model = actions.add_model(self.actor, options["name"], **given)
        else:
            self.wrong_call("Give --url and --remote-name, or --local.")
        self.say(f"Saved {model.name}. `benchwright model test {model.name}` tries it.")
        return LanguageModelSerializer(model).data


def _or_none(kind: Callable[[str], Any]) -> Callable[[str], Any]:
    """An argparse type that reads an empty value as None, which restores the default."""

    def convert(value: str) -> Any:
        return kind(value) if value else None

    # argparse names the type in its error.
    convert.__name__ = {"loads": "JSON"}.get(kind.__name__, kind.__name__)
    return convert
