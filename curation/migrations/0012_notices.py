from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0011_tally_triggers"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="drop",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="rejection",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
    ]
