from django.db import migrations

from curation.migrations._tally_triggers import CREATE_TRIGGERS


class Migration(migrations.Migration):
    dependencies = [("curation", "0010_copy_keys")]
    operations = [CREATE_TRIGGERS]
