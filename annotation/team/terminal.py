"""What the commands say of verifying again."""

from dataclasses import asdict

from annotation.team.reverifying import preview_reverification, reverify
from benchwright.command import ProductCommand, Result
from benchwright.models import Project, User


def run_reverify(command: ProductCommand, project: Project, user: User | None) -> Result:
    found = reverify(command.actor, project, user)
    command.say(f"Reopened for other verifiers: {found.reopened:,}.")
    for label, counts in (
        ("Sets", found.sets),
        ("Releases, which stay as they are", found.releases),
    ):
        if counts:
            listed = ", ".join(f"{name} ({count:,})" for name, count in counts.items())
            command.say(f"{label}: {listed}.")
    if found.controls:
        command.say(f"Controls that lapse until they are verified again: {found.controls:,}.")
    return asdict(found)


def offer_reverify(command: ProductCommand, project: Project, user: User | None) -> None:
    count = preview_reverification(command.actor, project, user).reopened
    if count and user:
        remedy = f"member reverify {project.slug} {user.username}"
        command.warn(f"Verified items that rest on their word: {count:,}. `{remedy}` reopens them.")
    elif count:
        remedy = f"policy {project.slug} --reverify"
        command.warn(f"Verified items with too few verifiers: {count:,}. `{remedy}` reopens them.")
