from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0011_catalogues"),
    ]

    operations = [
        migrations.AddField(
            model_name="unsentnote",
            name="changes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="unsentnote",
            name="edit",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="unsentnote",
            name="version",
            field=models.PositiveBigIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="unsentnote",
            name="writes",
            field=models.JSONField(default=dict),
        ),
    ]
