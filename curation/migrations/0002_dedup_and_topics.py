import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0001_initial"),
        ("curation", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="pair",
            name="difference",
        ),
        migrations.RemoveField(
            model_name="vector",
            name="read_whole",
        ),
        migrations.AddField(
            model_name="pair",
            name="decided_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pair",
            name="guess",
            field=models.CharField(
                blank=True,
                choices=[("same", "Same question"), ("different", "Different questions")],
                help_text="The machine's, when it was decided.",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="query",
            name="skimmed",
            field=models.BooleanField(default=False, help_text="A full dedup should look again."),
        ),
        migrations.AlterField(
            model_name="drop",
            name="score",
            field=models.FloatField(
                help_text="The likelihood of the match, or the difficulty.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="finding",
            name="name",
            field=models.CharField(
                choices=[
                    ("personal_name", "May be a person's name"),
                    ("street_address", "May be a street address"),
                    ("truncated", "The log cut this text short"),
                    ("overlap", "Also in another file"),
                ],
                max_length=32,
            ),
        ),
        migrations.AlterField(
            model_name="pair",
            name="score",
            field=models.FloatField(help_text="How likely the two are to be one question."),
        ),
        migrations.CreateModel(
            name="DedupRules",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("merge_translations", models.BooleanField(default=False)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="benchwright.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overlap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=255)),
                ("line", models.PositiveBigIntegerField()),
                ("source_id", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField(help_text="Redacted as the project's own rows are.")),
                (
                    "closeness",
                    models.CharField(
                        choices=[
                            ("copy", "Exact copy"),
                            ("paraphrase", "Paraphrase"),
                            ("similar", "Similar"),
                        ],
                        max_length=16,
                    ),
                ),
                ("score", models.FloatField()),
                (
                    "finding",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="overlap",
                        to="curation.finding",
                    ),
                ),
            ],
            options={
                "ordering": ["-score", "id"],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "ready",
                    models.BooleanField(
                        default=False, help_text="False while a job is filling it."
                    ),
                ),
                ("keywords", models.JSONField(default=list)),
                ("x", models.FloatField(help_text="Its place on the map, from 0 to 1.")),
                ("y", models.FloatField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topics",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Placing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("closeness", models.FloatField(help_text="The cosine to the topic's centre.")),
                (
                    "query",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placings",
                        to="curation.query",
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placings",
                        to="curation.topic",
                    ),
                ),
            ],
            options={
                "ordering": ["-closeness", "id"],
            },
        ),
    ]
