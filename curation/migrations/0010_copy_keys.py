import hashlib
import re
from typing import Any

from django.db import migrations, models

from curation.migrations._tally_triggers import drop_triggers

NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
WIDE = re.compile("[\uff01-\uff5e]+")
SIGNS_AND_ZEROS = re.compile(r"[\W0]+")


def copy_key(question: str) -> int:
    """The product's function of this name, whose results are stored and so never change."""
    folded = WIDE.sub(lambda wide: wide[0].translate(NARROW), question).lower()
    letters = SIGNS_AND_ZEROS.sub("", folded)
    return int.from_bytes(hashlib.blake2s(letters.encode(), digest_size=6).digest())


def fill_keys(apps: Any, schema_editor: Any) -> None:
    Revision = apps.get_model("curation", "Revision")
    rows = Revision.objects.exclude(question="").order_by("pk").values_list("pk", "question")
    last = 0
    with schema_editor.connection.cursor() as cursor:
        while chunk := list(rows.filter(pk__gt=last)[:2000]):
            last = chunk[-1][0]
            # `bulk_update` takes ten times as long, and there may be a million rows.
            cursor.executemany(
                "UPDATE curation_revision SET copy_key = %s WHERE id = %s",
                [(copy_key(question), pk) for pk, question in chunk],
            )
    # PostgreSQL cannot index a table while checks of its keys are pending.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0009_answer_generations"),
    ]

    operations = [
        # Version 0.1.0 made them outside any migration. The next migration makes them again.
        migrations.RunPython(drop_triggers, migrations.RunPython.noop),
        migrations.AddField(
            model_name="revision",
            name="copy_key",
            field=models.BigIntegerField(
                db_index=True,
                help_text="A hash by which erasure finds the question's copies.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="started_from",
            field=models.CharField(
                blank=True,
                help_text="draft, model:NAME, revision:NUMBER, query:ID or redaction.",
                max_length=255,
            ),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
    ]
