from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0008_tallies"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="answer",
            name="answered_once",
        ),
        migrations.AddField(
            model_name="answer",
            name="generation",
            field=models.PositiveIntegerField(
                default=0, help_text="Raised when a model is asked afresh. The newest counts."
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "ok")),
                fields=("project", "prompt_hash", "model", "settings", "sample", "generation"),
                name="answered_once",
            ),
        ),
    ]
