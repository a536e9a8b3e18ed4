from django.db import migrations

import benchwright.models.notices


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_redactions_are_no_work"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="notices",
            field=benchwright.models.notices.NoticesField(editable=False, null=True),
        ),
    ]
