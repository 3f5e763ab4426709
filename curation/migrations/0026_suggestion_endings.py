from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef


def tell_endings_apart(apps: Any, schema_editor: Any) -> None:
    suggestions = apps.get_model("curation", "Suggestion").objects.using(schema_editor.connection.alias)
    stopped = suggestions.filter(status__in=["over_budget", "failed", "cancelled"])
    stopped.filter(sentence__startswith="The row has changed, and was passed over").update(
        status="passed_over"
    )
    later = suggestions.filter(row=OuterRef("row"), kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    stopped.filter(Exists(later)).update(status="asked_again")


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0025_lasting_charges"),
    ]

    operations = [
        migrations.AlterField(
            model_name="suggestion",
            name="status",
            field=models.CharField(
                choices=[
                    ("asking", "Asking"),
                    ("verifying", "Verifying"),
                    ("done", "Done"),
                    ("over_budget", "Over budget"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                    ("passed_over", "Passed over"),
                    ("asked_again", "Asked again"),
                ],
                default="asking",
                max_length=16,
            ),
        ),
        migrations.RunPython(tell_endings_apart, migrations.RunPython.noop),
    ]
