from django.forms import Form
from django.http import HttpRequest, HttpResponse

from curation.models import Batch
from curation.views.imports.fates import Fates
from curation.views.pages import page_of, show


def show_batches(request: HttpRequest, template: str, form: Form) -> HttpResponse:
    """The list of batches, beside one of the forms that make another."""
    page = page_of(request, Batch.objects.listed().select_related("created_by"), Batch.objects.count())
    listed = Fates.of_each(list(page))
    context = {"form": form, "page": page, "listed": listed, "busy": any(each.may_change for each in listed)}
    return show(request, template, context, status=400 if form.errors else 200)
