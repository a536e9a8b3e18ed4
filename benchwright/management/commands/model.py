import json
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from typing import Any

from benchwright.command import ProductCommand, Result, read_text
from benchwright.llm.presets import PRESETS
from benchwright.model_settings import actions
from benchwright.model_settings.api import LanguageModelSerializer
from benchwright.model_settings.options import LOCAL_MAX_TOKENS, OPTIONS, REMOTE_MAX_TOKENS
from benchwright.models import LanguageModel

_FLAGS: list[tuple[str, Callable[[str], Any], str, str]] = [
    ("--local", str, "HF_ID", "a hub id or a folder, to run on this machine"),
    ("--url", str, "U", "the server's address, up to /chat/completions"),
    ("--remote-name", str, "M", "the model's name on that server"),
    ("--key-env", str, "VAR", "the environment variable that holds the key"),
    ("--preset", str, "P", f"{', '.join(PRESETS)} (default: by the URL)"),
    ("--price-in", float, "X", "of a million input tokens"),
    ("--price-out", float, "X", "of a million output tokens"),
    ("--max-tokens", int, "N", f"the output cap ({REMOTE_MAX_TOKENS}; local: {LOCAL_MAX_TOKENS})"),
    ("--context", int, "N", "fail prompts of more tokens without sending them"),
    ("--concurrency", int, "N", "calls at once (8, or the preset's)"),
    ("--rate-limit", int, "N", "calls a minute (no limit)"),
    ("--deadline", float, "SECONDS", "for a whole call (300)"),
    ("--retries", int, "N", "after a fault that may pass (4)"),
    ("--temperature", float, "T", "from 0 to 2 (0)"),
    ("--extra-body", json.loads, "JSON", "more fields for each request; a null leaves one out"),
    ("--judge-prompt", str, "FILE", "its own prompt, for a dedicated judge"),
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
            for flag, kind, metavar, text in _FLAGS:
                verb.add_argument(
                    flag, type=_or_none(kind), default=SUPPRESS, metavar=metavar, help=text
                )
            for flag, text in _SWITCHES.items():
                verb.add_argument(flag, action=BooleanOptionalAction, default=SUPPRESS, help=text)

    def run(self, **options: Any) -> Result:
        match options["verb"]:
            case "add" | "edit":
                return self._save(options)
            case "test":
                trial = actions.try_model(self.actor, options["name"])
                self.say(
                    f"{actions.TEST_QUESTION}\n{trial.name}, {trial.seconds} s: {trial.answer}"
                )
                if trial.reason:
                    self.warn(trial.reason)
                return vars(trial)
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
        if given.get("judge_prompt"):
            given["judge_prompt"] = read_text(given["judge_prompt"])
        if options["verb"] == "edit":
            before = actions.find_model(options["name"]).identity()
            model = actions.edit_model(self.actor, options["name"], **given)
            if model.identity() != before:
                self.warn("Its stored replies are for the old settings, so it will be asked again.")
        elif "local" in given or ("remote_name" in given and given.keys() & {"url", "preset"}):
            model = actions.add_model(self.actor, options["name"], **given)
        else:
            self.wrong_call("Give --url and --remote-name, or --local.")
        self.say(f"Saved {model.name}. `benchwright model test {model.name}` tries it.")
        return LanguageModelSerializer(model).data


def _or_none(kind: Callable[[str], Any]) -> Callable[[str], Any]:
    def convert(value: str) -> Any:
        return kind(value) if value else None

    # argparse names the type in its error.
    convert.__name__ = {"loads": "JSON"}.get(kind.__name__, kind.__name__)
    return convert
