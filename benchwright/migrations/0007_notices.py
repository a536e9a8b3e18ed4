from django.db import migrations

import benchwright.models.notices


class Migration(migrations.Migration):
    dependencies = [
        ("benchwright", "0006_taxonomy_edits"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="notices",
            field=benchwright.models.notices.NoticesField(editable=False, null=True),
        ),
    ]
