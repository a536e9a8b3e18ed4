from typing import Any

from django.db import migrations, models


def count_edits(apps: Any, schema_editor: Any) -> None:
    """Approvals so far hold a hash of this count. With it, each stands or is void as before."""
    for project in apps.get_model("benchwright", "Project").objects.all():
        project.taxonomy_edits = project.audit_events.filter(action__startswith="taxonomy.").count()
        project.save(update_fields=["taxonomy_edits"])


class Migration(migrations.Migration):
    dependencies = [("benchwright", "0005_operations")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="taxonomy_edits",
            field=models.PositiveIntegerField(
                default=0, help_text="So that taking an edit back does not revive an approval."
            ),
        ),
        migrations.RunPython(count_edits, migrations.RunPython.noop),
    ]
