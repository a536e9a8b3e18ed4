from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from benchwright.accounts.actions import (
    LINK_LIFETIME,
    add_user,
    disable_user,
    find_user,
    reset_user,
)
from benchwright.command import ProductCommand, Result
from benchwright.models import Role, User


class Command(ProductCommand):
    help = "Add an account, give a known one a role, or reset or disable it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, reset, disable = self.add_verbs(
            parser,
            add="print an API token and a link to set a password",
            reset="end its password, tokens and sessions, and print a link to set a new password",
            disable="end its password, tokens and sessions",
        )
        for verb in (add, reset, disable):
            verb.add_argument("name", metavar="NAME")
        add.add_argument("--project", metavar="P")
        add.add_argument("--role", choices=Role.values, help="default: annotator")
        add.add_argument("--admin", action="store_true", help="also manages accounts and models")

    def run(self, **options: Any) -> Result:
        if options["verb"] == "disable":
            user = find_user(options["name"])
            was_admin = user.is_superuser
            disable_user(self.actor, user)
            if was_admin and not User.objects.filter(is_superuser=True).exists():
                self.warn("No administrator is left. `user add NAME --admin` makes one.")
            self.say(f"Disabled {options['name']}. `user add` enables the account again.")
            return {"name": options["name"]}
        if options["verb"] == "reset":
            url = settings.BASE_URL + reset_user(self.actor, find_user(options["name"]))
            self.say("The old password, sessions and tokens no longer work.")
            if not self.as_json:
                self.say(f"Set a password (one use, {LINK_LIFETIME.days} days): {url}")
            return {"name": options["name"], "invite_url": url}
        if options["role"] and not options["project"]:
            self.wrong_call("--role needs --project.")
        credentials = add_user(
            self.actor,
            options["name"],
            project=self.project(options) if options["project"] else None,
            role=Role(options["role"] or Role.ANNOTATOR),
            admin=options["admin"],
        )
        name = credentials.user.username
        url = settings.BASE_URL + credentials.password_link_path
        self.say(f"{'Added' if credentials.created else 'Updated'} {name}.")
        if not self.as_json:
            self.say(f"Set a password (one use, {LINK_LIFETIME.days} days): {url}")
            self.say(f"API token (shown only now): {credentials.token}")
            if not settings.PUBLIC_URL:
                self.say("If the server is at another address, put it in BENCHWRIGHT_URL.")
        return {"name": name, "token": credentials.token, "invite_url": url}
