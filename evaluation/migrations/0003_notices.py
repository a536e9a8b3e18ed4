from django.db import migrations, models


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
            field=models.JSONField(editable=False, null=True),
        ),
    ]
