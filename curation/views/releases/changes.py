"""What changed since an earlier release: the rows, and one row's before and after."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from curation.actions.releases.absences import recorded_causes, removal_causes
from curation.actions.releases.downloads import before_and_after, compare
from curation.display.release_fields import field_differences
from curation.exports.comparison import Comparison
from curation.models import Release
from curation.views.access import admin_only
from curation.views.pages import page_of, show, showing_refusal


@admin_only
@require_safe
def changes(request: HttpRequest, release_id: int) -> HttpResponse:
    release, old, earlier = _releases(request, release_id)
    context = {"release": release, "earlier": earlier, "old": old}
    if old is None:
        return show(request, "releases/changes.html", context)
    if old.pk > release.pk:
        return redirect(f"{reverse('release_changes', args=[old.pk])}?since={release.pk}")
    with showing_refusal(request):
        comparison = compare(old, release)
        page = page_of(request, _lines(comparison, old))
        removed = [row_id for row_id, change, _ in page if change == "removed"]
        causes = removal_causes(old, release, removed)
        lines = [(key, change, causes[key] if key in removed else text) for key, change, text in page]
        found = {"comparison": comparison, "page": page, "lines": lines}
        return show(request, "releases/changes.html", context | found)
    return redirect(release)


def _releases(request: HttpRequest, release_id: int) -> tuple[Release, Release | None, list[Release]]:
    """The release, the one to compare it with, and all that are earlier."""
    release = get_object_or_404(Release.objects.ready(), pk=release_id)
    others = list(Release.objects.ready().exclude(pk=release.pk).defer("contents"))
    earlier = [each for each in others if each.pk < release.pk]
    if not (since := request.GET.get("since")):
        return release, next(iter(earlier), None), earlier
    if old := next((each for each in others if str(each.pk) == since), None):
        return release, old, earlier
    raise Http404


def _lines(comparison: Comparison, old: Release) -> list[tuple[str, str, str]]:
    """Each row's id, what happened to it, and the details. Those of removals are found a page at a time."""
    was_out = recorded_causes(old)
    return [
        *((row_id, "removed", "") for row_id in comparison.removed),
        *((row.id, "changed", ", ".join(row.fields)) for row in comparison.changed),
        *((key, "added", f"In {old}: {was_out[key]}" if key in was_out else "") for key in comparison.added),
    ]


@admin_only
@require_safe
def changed_row(request: HttpRequest, release_id: int, row_id: str) -> HttpResponse:
    release, old, _ = _releases(request, release_id)
    if old is None or old.pk > release.pk:
        raise Http404
    with showing_refusal(request):
        changed = compare(old, release).changed
        at = next((at for at, row in enumerate(changed) if row.id == row_id), None)
        if at is None:
            raise Http404
        values = before_and_after(old, release, changed[at])
        context = {
            "release": release,
            "old": old,
            "row_id": row_id,
            "differences": [each for field in values for each in field_differences(*field)],
            "previous": changed[at - 1] if at else None,
            "next": changed[at + 1] if at + 1 < len(changed) else None,
        }
        return show(request, "releases/changed_row.html", context)
    return redirect(release)
