from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0023_recipe_route"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="in_bulk",
            field=models.BooleanField(default=False),
        ),
    ]
