from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from curation.actions.imports import batches
from curation.actions.imports.files import can_import_for_real, queue_for_real
from curation.errors import Refused
from curation.forms.imports import UploadForm
from curation.models import Batch
from curation.views.access import actor, admin_only
from curation.views.imports.batch_list import show_batches
from curation.views.imports.fates import Fates, still_stored
from curation.views.imports.searches import show_search
from curation.views.pages import page_of, show, showing_refusal


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def imports(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            batch = form.queue(actor(request), dry_run="dry_run" in request.POST)
            return redirect("import", batch.pk)
        except Refused as refusal:
            form.add_error("origin", str(refusal))
    return show_batches(request, "imports/upload.html", form)


@admin_only
@require_safe
def import_report(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch.objects.listed(), pk=batch_id)
    if batch.search:
        return show_search(request, batch)
    repeats = "repeats" in request.GET or not batch.refused
    page = page_of(request, batch.repeated_rows if repeats else batch.bad_rows)
    context = {
        "batch": batch,
        "job": None if batch.finished_at else batch.jobs.last(),
        "fates": Fates.of(batch),
        "page": page,
        "repeats": repeats,
        "stored": still_stored([each.row_id for each in page] if repeats else []),
        "kept": can_import_for_real(batch),
    }
    return show(request, "imports/report.html", context)


@admin_only
@require_POST
def import_for_real(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    with showing_refusal(request):
        queue_for_real(actor(request), batch.pk)
    return redirect("import", batch.pk)


@admin_only
@require_safe
def confirm_withdrawal(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    removable = batches.removable(batch).count()
    context = {"batch": batch, "removable": removable, "kept": batch.rows.count() - removable}
    return show(request, "imports/withdraw.html", context)


@admin_only
@require_POST
def steer(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    with showing_refusal(request):
        if not (action := batches.ACTIONS.get(request.POST.get("action", ""))):
            raise Refused("Choose what to do with the batch.")
        messages.success(request, action(actor(request), batch.pk))
    return redirect("import", batch.pk)
