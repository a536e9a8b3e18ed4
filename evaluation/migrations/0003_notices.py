from django.db import migrations, models

import benchwright.models.notices


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0002_failures"),
    ]

    operations = [
        migrations.AddField(
            model_name="edition",
            name="notices",
            field=models.JSONField(
                help_text="The codes and values of its warnings. Not hashed.", null=True
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="notices",
            field=benchwright.models.notices.NoticesField(editable=False, null=True),
        ),
    ]
