from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_redactions_are_no_work"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
    ]
