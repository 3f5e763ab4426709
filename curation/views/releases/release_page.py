"""One release: its counts, files and card."""

import re

from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from curation.actions.releases.deletion import delete_release, why_kept
from curation.actions.releases.downloads import archive
from curation.actions.releases.stored_files import read_file
from curation.errors import Refused
from curation.exports.archive import Part
from curation.exports.manifest import CARD
from curation.models import Release
from curation.models.releases import Hold
from curation.views.access import actor, admin_only
from curation.views.pages import attachment, page_of, show, showing_refusal
from grading.core.task import Language

ARCHIVES = {f"{part}.zip": part for part in Part}
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


@admin_only
@require_safe
def release_page(request: HttpRequest, release_id: int) -> HttpResponse:
    release = get_object_or_404(Release.objects.select_related("created_by"), pk=release_id)
    context: dict[str, object] = {"release": release}
    if release.ready:
        files, public = release.contents.files.items(), release.publication.public_files
        context |= {
            "languages": _languages(release),
            "public": [each for each in files if each[0] in public],
            "private": [each for each in files if each[0] not in public],
            "card": _card(release),
            # What the overlap check found comes first, and the many rows over a cap or a quota last.
            "page": page_of(
                request,
                sorted(
                    release.contents.left_out,
                    key=lambda each: (each.hold != Hold.OVERLAP, each.hold in (Hold.CAP, Hold.QUOTA)),
                ),
            ),
        }
    return show(request, "releases/release.html", context)


def _languages(release: Release) -> list[tuple[str, int, int, int]]:
    counts = (
        release.rows.order_by("language")
        .values_list("language")
        .annotate(
            real=Count("pk", filter=Q(source="real")),
            synthetic=Count("pk", filter=Q(source="synthetic")),
            repos=Count(Lower("repo"), distinct=True),
        )
    )
    return [(Language(name).label, real, synthetic, repos) for name, real, synthetic, repos in counts]


def _card(release: Release) -> str:
    try:
        return _FRONT_MATTER.sub("", b"".join(read_file(release, CARD)).decode())
    except Refused as refusal:
        return str(refusal)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, release_id: int) -> HttpResponse:
    release = get_object_or_404(Release.objects.defer("contents"), pk=release_id)
    if request.method != "POST":
        return show(request, "releases/delete.html", {"release": release, "why_kept": why_kept(release)})
    with showing_refusal(request):
        messages.success(request, delete_release(actor(request), release))
    return redirect("releases")


@admin_only
@require_safe
def download(request: HttpRequest, release_id: int, name: str) -> HttpResponseBase:
    release = get_object_or_404(Release.objects.ready(), pk=release_id)
    with showing_refusal(request):
        return file_of(release, name)
    return redirect(release)


def file_of(release: Release, name: str) -> StreamingHttpResponse:
    if name in ARCHIVES:
        blocks = archive(release, ARCHIVES[name])
        headers = attachment(f"patchbench-{release.name or release.pk}-{name}")
        return StreamingHttpResponse(blocks, content_type="application/zip", headers=headers)
    if name not in release.contents.files:
        raise Http404
    blocks = read_file(release, name)
    headers = attachment(name) | {"Content-Length": str(release.contents.files[name].size)}
    return StreamingHttpResponse(blocks, content_type="application/octet-stream", headers=headers)
