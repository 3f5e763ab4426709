"""From a blocked group to the model's help with it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from curation.actions.suggestions.recipes.groups import example_of
from curation.models import SuggestionKind
from curation.views.access import admin_only, find_row


@admin_only
@require_safe
def of_group(request: HttpRequest, row_id: str) -> HttpResponse:
    """Leads to the tries that are under way for the row's group, or else to what asking would send."""
    row = find_row(request, row_id)
    row = example_of(row) or row
    if under_way := row.suggestions.under_way().filter(kind=SuggestionKind.RECIPE).first():
        return redirect(under_way)
    return redirect(reverse("ask_model", args=[row.pk], query={"kind": SuggestionKind.RECIPE}))
