import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0024_edits_in_bulk"),
    ]

    operations = [
        migrations.AlterField(
            model_name="modelrequest",
            name="suggestion",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="requests",
                to="curation.suggestion",
            ),
        ),
    ]
