import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from curation.migrations._tally_triggers import CREATE_TRIGGERS, DROP_TRIGGERS


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0009_alignbench_settings"),
        ("curation", "0013_label_mappings"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        DROP_TRIGGERS,
        migrations.CreateModel(
            name="HistoryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredHistory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(help_text="A hash of its messages' keys.", max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="StoredMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(help_text="A hash of its role and content.", max_length=32),
                ),
                ("role", models.CharField(max_length=16)),
                ("content", models.TextField()),
                (
                    "copy_key",
                    models.BigIntegerField(
                        help_text="As a revision's, if it is a user's.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TemplatePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "side",
                    models.CharField(
                        choices=[("opening", "Opening"), ("ending", "Ending")], max_length=8
                    ),
                ),
                ("text", models.TextField()),
                (
                    "rows",
                    models.PositiveBigIntegerField(
                        help_text="How many of the file's queries had it."
                    ),
                ),
            ],
            options={
                "ordering": ["-rows", "id"],
            },
        ),
        migrations.AddField(
            model_name="query",
            name="asked_at",
            field=models.DateTimeField(help_text="The time that its metadata gives.", null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="searched_for_templates",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="answer",
            name="status",
            field=models.CharField(
                choices=[
                    ("ok", "Complete"),
                    ("cut_off", "Cut off"),
                    ("empty", "Empty"),
                    ("filtered", "Filtered"),
                    ("failed", "Failed"),
                    ("too_long", "Too long for the model"),
                    ("unreadable", "Unreadable"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="original",
            name="content",
            field=models.JSONField(help_text="All of those fields but the history."),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("name", "attachment-missing")),
                fields=["project"],
                name="held_back_queries",
            ),
        ),
        migrations.AddField(
            model_name="storedhistory",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="benchwright.project",
            ),
        ),
        migrations.AddField(
            model_name="historyentry",
            name="history",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entries",
                to="curation.storedhistory",
            ),
        ),
        migrations.AddField(
            model_name="original",
            name="stored_history",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="%(class)ss",
                to="curation.storedhistory",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="stored_history",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="%(class)ss",
                to="curation.storedhistory",
            ),
        ),
        migrations.AddIndex(
            model_name="original",
            index=models.Index(
                condition=models.Q(("stored_history__isnull", False)),
                fields=["stored_history"],
                name="originals_with_history",
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("stored_history__isnull", False)),
                fields=["stored_history"],
                name="revisions_with_history",
            ),
        ),
        migrations.AddField(
            model_name="storedmessage",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="benchwright.project",
            ),
        ),
        migrations.AddField(
            model_name="historyentry",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="entries",
                to="curation.storedmessage",
            ),
        ),
        migrations.AddField(
            model_name="templatepart",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="templates",
                to="curation.source",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedhistory",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="history_once"),
        ),
        migrations.AddIndex(
            model_name="storedmessage",
            index=models.Index(
                condition=models.Q(("copy_key__isnull", False)),
                fields=["copy_key"],
                name="user_turns",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedmessage",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="message_once"),
        ),
        migrations.AddConstraint(
            model_name="historyentry",
            constraint=models.UniqueConstraint(fields=("history", "position"), name="entry_once"),
        ),
        CREATE_TRIGGERS,
    ]
