"""The chosen runs as one page that needs no server, and gives no answer away."""

import re
from io import BytesIO
from pathlib import Path

from django.contrib import messages
from django.contrib.staticfiles import finders
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from curation.models import GradingRun, Release
from curation.sources.checks import storable
from curation.views.access import admin_only
from curation.views.results import scoreboard
from curation.views.results.comparison import chosen_runs, side_by_side
from grading.evaluation.report import harness_version
from grading.release.folder import MANIFEST

SHEETS = ("tokens", "base", "components", "results", "published")


@admin_only
@require_safe
def static_page(request: HttpRequest) -> HttpResponseBase:
    every_run = list(GradingRun.objects.select_related("release").defer("release__contents"))
    runs, release = chosen_runs(request, every_run, list(Release.objects.ready().defer("contents")))
    columns = [column for column in scoreboard.columns_of(runs) if not column.score.why_unrated]
    if not columns:
        messages.error(request, "None of these runs is finished, so there is nothing to publish.")
        return redirect("results")
    releases = Release.objects.filter(pk__in={column.run.release_id for column in columns})
    context = side_by_side(columns) | {
        "published": True,
        "release": release,
        "checksums": [(each, each.contents.files[MANIFEST].sha256) for each in releases],
        "lines": scoreboard.grid(columns),
        "styles": _styles(),
        "version": harness_version(),
        "today": timezone.now(),
    }
    # Without the request, so that nothing of the session can reach the page.
    page = re.sub(r"\n\s+", "\n", render_to_string("results/published.html", context))
    name = slugify(f"{release or ''} results")
    return FileResponse(BytesIO(storable(page).encode()), as_attachment=True, filename=f"{name}.html")


def _styles() -> str:
    return "".join(Path(str(finders.find(f"css/{name}.css"))).read_text() for name in SHEETS)
