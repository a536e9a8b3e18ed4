import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0006_taxonomy_edits"),
        ("curation", "0012_notices"),
    ]

    operations = [
        migrations.AlterField(
            model_name="category",
            name="label",
            field=models.CharField(
                blank=True, help_text="The name in the other language.", max_length=200
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="started_from",
            field=models.CharField(
                blank=True,
                help_text="draft, model:NAME, revision:NUMBER, query:ID, mapping:ID or redaction.",
                max_length=255,
            ),
        ),
        migrations.CreateModel(
            name="LabelMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=200)),
                (
                    "category",
                    models.CharField(
                        blank=True, help_text="Empty to clear the label.", max_length=200
                    ),
                ),
                ("subcategory", models.CharField(blank=True, max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_mappings",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "label"), name="mapped_once")
                ],
            },
        ),
    ]
