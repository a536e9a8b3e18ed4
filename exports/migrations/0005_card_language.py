from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exports", "0004_mended_errata_in_cards"),
    ]

    operations = [
        migrations.AddField(
            model_name="publishing",
            name="card_language",
            field=models.CharField(
                choices=[("en", "English"), ("zh", "简体中文")], default="en", max_length=8
            ),
        ),
    ]
