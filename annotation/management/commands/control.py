from argparse import ArgumentParser
from os.path import commonprefix
from typing import Any

from annotation.controls import actions
from annotation.controls.api import ControlSerializer, controls_of
from annotation.models import Control
from benchwright.command import ProductCommand, Result, positive
from benchwright.text import opening
from curation.queries.actions import find_query


class Command(ProductCommand):
    help = "Manage the references that test verifiers, being known to be right or flawed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _list, propose, approve, retire, mark = verbs = self.add_verbs(
            parser,
            list="show the controls",
            propose="make some from verified items, half with a planted flaw",
            approve="put controls to use",
            retire="stop using controls, and counting the verdicts on them",
            mark="use a query's reference as a control",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        propose.add_argument("--count", type=positive, default=20, metavar="N", help="default: 20")
        for verb in (approve, retire):
            verb.add_argument("ids", nargs="+", type=positive, metavar="CONTROL")
        mark.add_argument("id", type=positive, metavar="QUERY")
        flaw = "what is wrong; a query whose current text is flawed is dropped"
        mark.add_argument("--flawed", metavar="NOTE", help=flaw)
        mark.add_argument("--revision", type=positive, metavar="N", help="the current by default")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        controls = controls_of(project)
        if verb == "propose":
            made = actions.propose_controls(self.actor, project, options["count"])
            controls = controls.filter(pk__in=[control.pk for control in made])
        elif verb == "mark":
            query = find_query(project, options["id"])
            note = options["flawed"]
            marked = actions.mark_control(
                self.actor, query, note is not None, note or "", options["revision"]
            )
            controls = controls.filter(pk=marked.pk)
        elif verb != "list":
            actions.decide_controls(self.actor, project, options["ids"], verb == "approve")
            controls = controls.filter(pk__in=options["ids"])
        if controls:
            self.table(
                ["Control", "Query", "State", "Question", "Known to be"], map(_row, controls)
            )
        else:
            self.say("There is no control yet. `control propose` makes some.")
        if verb == "propose":
            self.say("Read them, and put the good ones to use with `control approve`.")
        return {"controls": ControlSerializer(controls, many=True).data}


def _row(control: Control) -> tuple[object, ...]:
    original = control.revision.reference
    truth = f"flawed: {opening(control.note)}" if control.flawed else f"right: {opening(original)}"
    if control.planted:
        at = len(commonprefix([original, control.planted]))  # noqa: RUF071 (no paths)
        old, new = (opening(text[max(0, at - 20) :], 45) for text in (original, control.planted))
        truth = f"flawed: “{new}” for “{old}”"
    state = control.state if getattr(control, "is_sound", True) else "lapsed"
    return control.pk, control.query_id, state, opening(control.revision.question, 40), truth
