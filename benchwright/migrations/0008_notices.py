from django.db import migrations

import benchwright.models.notices


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0007_archiving"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="notices",
            field=benchwright.models.notices.NoticesField(editable=False, null=True),
        ),
    ]
