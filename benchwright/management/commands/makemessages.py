from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Django's own command, which also collects the code of each `Notice`."""

    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Notice"]
