from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_notices"),
    ]

    operations = [
        migrations.AddField(
            model_name="policy",
            name="shown_metadata",
            field=models.JSONField(default=list, help_text="Keys that a task shows."),
        ),
    ]
