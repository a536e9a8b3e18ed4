from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from benchwright.accounts.actions import curator_named
from benchwright.command import ProductCommand, Result, pick, positive
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.text import opening, split_names
from exports.formats.bundle import listed
from exports.management.commands.diff import show_changes
from exports.models import QuestionSet, SetEventKind
from exports.sets import actions
from exports.sets.api import summary_of_set
from exports.sets.approval import ApprovalStatus
from exports.sets.checklist import LABELS
from exports.sets.recipe import LAST
from exports.sets.retiring import REASONS
from exports.sets.reviewing import review_set, waive
from exports.sets.serializers import NewSetSerializer, SetSerializer, SplitsSerializer


class Command(ProductCommand):
    help = "Gather verified queries into a set, and review it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = self.add_verbs(
            parser,
            list="name the project's sets",
            create="gather verified queries",
            show="its balance, checklist and review",
            changes="what has changed since the last release",
            add="put queries in",
            remove="take queries out",
            split="change the shares of dev and private",
            retire="replace the released items that have leaked, or are saturated",
            delete="one that was never released; its queries stay",
            comment="add to its review",
            approve="approve it as it stands",
            waive="accept what an entry of the checklist lists",
            **{"request-changes": "keep it from being released until you approve it"},
        )
        _list, create, _show, _changes, add, remove, split, _retire, _delete, *reviews = verbs
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in verbs[1:]:
            verb.add_argument("name", metavar="NAME")
        _add_recipe_arguments(create)
        for verb in (create, split):
            for name in ("dev", "private"):
                verb.add_argument(f"--{name}", type=float, metavar="SHARE", help="from 0 to 1")
            verb.add_argument("--seed", type=int, metavar="N")
        for verb in (add, remove):
            verb.add_argument("ids", nargs="+", type=positive, metavar="ID")
        comment, approve, waiver, request = reviews
        for verb in reviews:
            verb.add_argument("--as", dest="user", required=True, metavar="USER", help="a curator")
        comment.add_argument("comment", metavar="TEXT")
        for verb in (approve, request):
            verb.add_argument("--comment", default="", required=verb is request)
        waiver.add_argument("entry", choices=LABELS)
        waiver.add_argument("--reason", required=True)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        if verb == "list":
            sizes = {each.name: each.queries.count() for each in project.sets.all()}
            self.table(["Set", "Items"], sizes.items())
            return {"sets": list(sizes)}
        if verb == "create":
            return self._report(self._create(project, options), full=False)
        question_set = actions.find_set(project, options["name"])
        if verb == "changes":
            result = summary_of_set(question_set)
            show_changes(self, result)
            return result
        if verb == "delete":
            actions.delete_set(self.actor, question_set)
            self.say(f"Deleted the set {question_set.name}.")
            return {"name": question_set.name}
        self._change(question_set, options)
        return self._report(question_set, full=verb == "show")

    def _create(self, project: Project, options: dict[str, Any]) -> QuestionSet:
        quotas = {key: dict(options[key]) for key in ("category_quotas", "language_quotas")}
        given = self._validated(NewSetSerializer, options | quotas)
        question_set = actions.create_set(self.actor, project, **given | pick(options, "name"))
        if question_set.queries.count() < (options["size"] or 0):
            self.warn(f"Fewer than {options['size']} verified queries fit; the set has them all.")
        if options["without"] and not any(question_set.retired.values()):
            self.warn(
                "Nothing was retired. `dedup --against` finds leaked items, and `evaluate` "
                "saturated ones. To add new items all the same, use --size or `set add`."
            )
        return question_set

    def _change(self, question_set: QuestionSet, options: dict[str, Any]) -> None:
        verb = options["verb"]
        if verb in ("add", "remove"):
            change = actions.add_to_set if verb == "add" else actions.remove_from_set
            change(self.actor, question_set, options["ids"])
        elif verb == "retire":
            actions.retire_from_set(self.actor, question_set)
        elif verb == "split":
            actions.split_set(
                self.actor, question_set, **self._validated(SplitsSerializer, options)
            )
        elif verb != "show":
            curator = curator_named(options["user"], question_set.project)
            if verb == "waive":
                waive(curator, question_set, options["entry"], options["reason"])
            else:
                review_set(curator, question_set, SetEventKind(verb), options["comment"])

    def _validated(self, form: type[SplitsSerializer], options: dict[str, Any]) -> dict[str, Any]:
        given = form(
            data={key: options[key] for key in form().get_fields() if options[key] is not None}
        )
        if not given.is_valid():
            name, errors = next(iter(given.errors.items()))
            raise Refused(f"{name}: {errors[0] if isinstance(errors, list) else 'not valid.'}")
        return dict(given.validated_data)

    def _report(self, question_set: QuestionSet, *, full: bool) -> Result:
        status = ApprovalStatus(question_set)
        result = SetSerializer(status).data
        shares = result["balance"]["categories"] + result["balance"]["languages"]
        if full:
            keys = ("name", "items", "available", "quota", "lacking")
            named = (share | {"name": share["name"] or "(none)"} for share in shares)
            rows = (["" if share[key] is None else share[key] for key in keys] for share in named)
            self.table([key.title() for key in keys], rows)
            covered = result["coverage"]["categories"] + result["coverage"]["topics"]
            if covered:
                rows = (
                    [each["name"], f"{each['of_set']:.0%}", f"{each['of_traffic']:.0%}"]
                    for each in covered
                )
                self.table(["Category or topic", "Of the set", "Of the traffic"], rows)
            for event in status.events:
                self.say(f"{event.user}: {event.kind} {event.entry} {opening(event.text, 300)}")
        short = [
            f"{share['name'] or 'uncategorised'} ({share['lacking']})"
            for share in shares
            if share["quota"] and share["lacking"]
        ]
        if short:
            self.warn(f"Short of its quota: {listed(short)}.")
        for entry in status.checklist:
            if entry.is_open:
                must = " It must be cleared or waived." if entry.required else ""
                self.warn(f"{entry.label} ({entry.name}): {listed(entry.found)}.{must}")
                if entry.name == "doubtful":
                    self.say(f"`doubt list {question_set.project.slug}` gives the reasons.")
        for reason, ids in result["retired"].items():
            self.say(f"Retired for {reason}: {len(ids):,} (queries {listed(ids)}).")
        for reason, ids in result["to_retire"].items():
            self.warn(f"{REASONS[reason]}: {listed(ids)}. `set retire` replaces them.")
        if result["changes_requested"]:
            curators = ", ".join(result["changes_requested"])
            self.warn(f"Changes are requested by {curators}, who must approve it first.")
        if result["released"]:
            version = result["released"][0]
            self.say(
                f"Released as {version}. The next version starts with "
                f"`set create {question_set.project.slug} NAME --from-release {version}`."
            )
        splits = ", ".join(f"{name} {n:,}" for name, n in result["balance"]["splits"].items() if n)
        self.say(
            f"The set {question_set.name} is {'' if result['approved'] else 'not '}approved. "
            f"Approvals: {len(result['approvals'])} of {result['approvers']}. "
            f"Items: {result['items']:,} ({splits or 'none'})."
        )
        return result


def _add_recipe_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", type=positive, metavar="N", help="the hardest N, balanced over categories")
    add("--from-release", nargs="?", const=LAST, metavar="VERSION", help="default: the last one")
    add("--ids", nargs="+", type=positive, metavar="ID", help="queries that are chosen by hand")
    add("--categories", type=split_names, metavar="A,B", help="add only from these")
    add("--languages", type=split_names, metavar="zh,en")
    add("--min-difficulty", type=float, metavar="X")
    add("--max-difficulty", type=float, metavar="X")
    add("--origin", choices=["real", "written"])
    add("--search", metavar="WORDS")
    add("--where", action="append", metavar="KEY=VALUE", help="of the log's metadata")
    add("--since", metavar="DAY", help="asked on or after, as in 2026-03-01")
    add("--until", metavar="DAY", help="asked on or before")
    add("--without", type=split_names, metavar=",".join(REASONS), help="retire such items")
    add("--refill", action="store_true", help="each category, to its size in that release")
    add("--spread", action="store_true", help="take each category's topics in turn")
    for kind in ("category", "language"):
        add(
            f"--{kind}-quota",
            dest=f"{kind}_quotas",
            type=_quota,
            action="append",
            default=[],
            metavar="NAME=N",
        )


def _quota(text: str) -> list[Any]:
    name, _equals, count = text.rpartition("=")
    if not (name and count.isdecimal()):
        raise ArgumentTypeError(f"{text!r} is not NAME=N")
    return [name, count]
