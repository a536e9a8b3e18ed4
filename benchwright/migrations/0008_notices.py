from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0007_archiving"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="notices",
            field=models.JSONField(editable=False, null=True),
        ),
    ]
