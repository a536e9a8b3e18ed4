from typing import Any

from django.db import migrations, models


def keep_settings(apps: Any, schema_editor: Any) -> None:
    """A reply's key holds its temperature, so another one would have it paid for again."""
    apps.get_model("benchwright", "Project").objects.update(keeps_alignbench_settings=True)


class Migration(migrations.Migration):
    dependencies = [("benchwright", "0008_notices")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="keeps_alignbench_settings",
            field=models.BooleanField(
                default=False, help_text="Made by 0.1.0, which used them with every taxonomy."
            ),
        ),
        migrations.RunPython(keep_settings, migrations.RunPython.noop),
    ]
