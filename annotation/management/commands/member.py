from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.team import actions
from annotation.team.api import JoinLinkSerializer, MemberSerializer
from annotation.team.terminal import offer_reverify, run_reverify
from benchwright.accounts.actions import LINK_LIFETIME, find_user
from benchwright.command import ProductCommand, Result, positive
from benchwright.models import Role
from benchwright.projects.actions import remove_member
from benchwright.text import split_names


class Command(ProductCommand):
    help = "List or invite a project's members, and set their roles and areas."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _list, change, remove, reverify, invite, revoke = verbs = self.add_verbs(
            parser,
            list="show the members, and the links that have not been used",
            set="add an existing account, or change a member",
            remove="take someone out of the project; their work stays",
            reverify="reopen, for others, what rests on one person's word",
            invite="print a link with which one person can join",
            revoke="end a link",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (change, remove, reverify):
            verb.add_argument("name", metavar="NAME")
        for verb in (change, invite):
            verb.add_argument("--role", choices=Role.values)
            verb.add_argument(
                "--areas", type=split_names, metavar="A,B", help="categories; '' for all"
            )
            verb.add_argument("--languages", type=split_names, metavar="zh,en", help="'' for all")
        invite.add_argument("--note", help="whom it is for")
        revoke.add_argument("id", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        keys = ("role", "areas", "languages", "note")
        given = {key: options[key] for key in keys if options.get(key) is not None}
        if verb == "invite":
            invited = actions.create_join_link(self.actor, project, **given)
            url = settings.BASE_URL + invited.path
            if not self.as_json:
                self.say(f"For one person, within {LINK_LIFETIME.days} days: {url}")
            return {**JoinLinkSerializer(invited.link).data, "url": url}
        if verb == "reverify":
            return run_reverify(self, project, find_user(options["name"], or_disabled=True))
        if verb == "set":
            actions.set_member(self.actor, project, find_user(options["name"]), **given)
        elif verb == "remove":
            user = find_user(options["name"], or_disabled=True)
            remove_member(self.actor, project, user)
            offer_reverify(self, project, user)
        elif verb == "revoke":
            actions.revoke_link(self.actor, project, options["id"])
        members = project.memberships.select_related("user")
        links = actions.open_links(project)
        rows = []
        for member in members:
            role = member.role if member.user.is_active else "disabled"
            rows.append(
                (member.user.username, role, _listed(member.areas), _listed(member.languages))
            )
        for link in links:
            name = f"link {link.pk} {link.note}"
            rows.append((name, link.role, _listed(link.areas), _listed(link.languages)))
        self.table(["Name", "Role", "Areas", "Languages"], rows)
        return {
            "members": MemberSerializer(members, many=True).data,
            "invitations": JoinLinkSerializer(links, many=True).data,
        }


def _listed(names: list[str]) -> str:
    return ", ".join(names) or "any"
