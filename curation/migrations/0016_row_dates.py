"""Gives each measured row its commit's date, if its repository is on this machine. Nothing is fetched."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import migrations, models

from grading.workspace.git.commit_dates import dates_at_hand


def date_rows(apps: Any, schema_editor: Any) -> None:
    rows, measurements = (apps.get_model("curation", name) for name in ("Row", "Measurement"))
    commits: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
    stored = measurements.objects.values_list("row", "row__repo", "row__batch__demo", "verification")
    for row_id, repo, is_demo, verification in stored.iterator(100):
        commits[repo, is_demo][row_id] = verification.get("base_commit", "")
    demo = replace(settings.HARNESS, git_base=str(settings.DEMO_REPOSITORIES))
    for (repo, is_demo), by_row in commits.items():
        dates = dates_at_hand(repo, by_row.values(), demo if is_demo else settings.HARNESS)
        dated = [
            rows(pk=row_id, dated_at=dates[commit].at, dated_by="commit")
            for row_id, commit in by_row.items()
            if commit in dates
        ]
        rows.objects.bulk_update(dated, ["dated_at", "dated_by"], batch_size=200)
    if schema_editor.connection.vendor == "postgresql":
        # A restore migrates in one transaction, and no table with deferred checks can be altered.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("curation", "0015_job_kind_index")]

    operations = [
        migrations.AddField("row", "dated_at", models.DateTimeField(null=True)),
        migrations.AddField("row", "dated_by", models.CharField(blank=True, default="", max_length=16)),
        migrations.RunPython(date_rows, migrations.RunPython.noop),
    ]
