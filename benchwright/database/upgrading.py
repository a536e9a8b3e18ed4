"""Making a home, and bringing its database up to this version."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext as _

from benchwright import home
from benchwright.database import backend
from benchwright.database.outages import explain
from benchwright.database.space import full_disk
from benchwright.errors import DiskFull, Refused


def is_set_up() -> bool:
    """Whether the tables exist. Unlike a plain query, it does not create SQLite's file."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return "django_migrations" in connection.introspection.table_names()


def data_location() -> str:
    return str(settings.HOME) if connection.vendor == "sqlite" else "DATABASE_URL"


def prepare_home() -> None:
    try:
        home.create(settings.HOME)
        with backend.upgrade_lock():
            if not is_set_up():
                create_tables()
            elif pending_migrations():
                call_command("migrate", verbosity=0, interactive=False)
        home.secret_key(settings.HOME)
    except (OSError, DatabaseError) as error:
        if full_disk(error):
            raise DiskFull(explain(error)) from None
        in_home = isinstance(error, OSError) or connection.vendor == "sqlite"
        where = f"{settings.HOME} as the home folder" if in_home else "the database in DATABASE_URL"
        raise Refused(f"Cannot use {where}. {explain(error)}") from error


def pending_migrations() -> int:
    """Count those still to apply. Raises `Refused` if a newer version has migrated the data."""
    executor = MigrationExecutor(connection)
    if has_unknown_migrations(executor.loader.applied_migrations, executor.loader):
        raise Refused(
            _("This data was written by a newer Benchwright, and is untouched. Upgrade to open it.")
        )
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def has_unknown_migrations(migrations: Iterable[tuple[str, str]], loader: MigrationLoader) -> bool:
    return any(key not in loader.disk_migrations for key in migrations)


def create_tables(up_to: list[tuple[str, str]] | None = None) -> None:
    """Run the migrations on an empty database: all of them, unless each app's last is given.

    In one transaction, so that a first start that is killed leaves nothing half made.
    """
    executor = MigrationExecutor(connection)
    # SQLite cannot switch the checks off once the transaction has begun.
    with connection.constraint_checks_disabled(), transaction.atomic():
        executor.migrate(up_to or executor.loader.graph.leaf_nodes())
