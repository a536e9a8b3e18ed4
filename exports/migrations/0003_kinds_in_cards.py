from typing import Any

from django.db import migrations


def count_kinds(apps: Any, schema_editor: Any) -> None:
    for release in apps.get_model("exports", "Release").objects.only("size", "record"):
        release.record.setdefault("kinds", {"open": release.size})
        release.save(update_fields=["record"])


class Migration(migrations.Migration):
    dependencies = [("exports", "0002_releases")]
    operations = [migrations.RunPython(count_kinds, migrations.RunPython.noop)]
