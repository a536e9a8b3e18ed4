from django.db import migrations

import benchwright.models.notices


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0002_failures"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="notices",
            field=benchwright.models.notices.NoticesField(editable=False, null=True),
        ),
    ]
