from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.errors import Refused
from benchwright.llm import actions
from benchwright.llm.api import LanguageModelSerializer
from benchwright.models import LanguageModel


class Command(ProductCommand):
    help = "Add, list, test or remove the models that answer questions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, _list, test, remove = self.add_verbs(
            parser,
            add="register a model; nothing is downloaded yet",
            list="show the registered models",
            test="ask a model one question",
            remove="forget a model; its answers stay",
        )
        for verb in (add, test, remove):
            verb.add_argument("name", metavar="NAME")
        add.add_argument("--local", required=True, metavar="HF_ID", help="a hub id or a folder")
        add.add_argument(
            "--max-tokens",
            type=positive,
            default=actions.DEFAULT_MAX_TOKENS,
            metavar="N",
            help="the output cap (default: %(default)s)",
        )

    def run(self, **options: Any) -> Result:
        match options["verb"]:
            case "add":
                model = actions.add_model(
                    self.actor,
                    options["name"],
                    local=options["local"],
                    max_tokens=options["max_tokens"],
                )
                self.say(f"Added {model.name}. `benchwright model test {model.name}` tries it.")
                return LanguageModelSerializer(model).data
            case "test":
                return self._test(options["name"])
            case "remove":
                actions.remove_model(self.actor, options["name"])
                self.say(f"Removed {options['name']}.")
                return {"name": options["name"]}
        models = LanguageModel.objects.all()
        self.table(
            ["Name", "Model", "Output cap"], [(m.name, m.local, m.max_tokens) for m in models]
        )
        return {"models": [LanguageModelSerializer(model).data for model in models]}

    def _test(self, name: str) -> Result:
        reply = actions.try_model(self.actor, name)
        result = {"name": name, "status": reply.status, "answer": reply.text}
        if not reply.text:
            raise Refused(f"{name} gave no answer. {reply.reason}", result=result)
        self.say(f"{actions.TEST_QUESTION}\n{name}: {reply.text}")
        return result
