"""Making and revoking the API's tokens: one's own, or as an admin anyone's."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from curation.actions.accounts.tokens import add_token, find_token, new_secret, revoke_token
from curation.errors import Refused
from curation.forms.tokens import RevocationForm, TokenForm
from curation.models import Token
from curation.views.access import actor, is_admin
from curation.views.forms.once import DOUBLE_CLICK, form_secret, repeated_by
from curation.views.pages import page_of, show


@never_cache
def _again(request: HttpRequest) -> HttpResponse:
    """A double click drops the first reply, so only that shows a token a second time."""
    secret = new_secret(form_secret(request))
    token = find_token(secret)
    if token and token.created_at > timezone.now() - DOUBLE_CLICK:
        return _hand_over(request, token, secret)
    messages.warning(request, "A token is shown only once. If you lost it, revoke it and make another.")
    return redirect("tokens")


@repeated_by(_again)
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens_page(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None, actor(request))
    if form.is_valid():
        secret = new_secret(form_secret(request))
        try:
            token = add_token(actor(request), form.owner, form.cleaned_data["name"], secret)
            return _hand_over(request, token, secret)
        except Refused as refusal:
            form.add_error("name", str(refusal))
    context = {"form": form, "page": page_of(request, _visible(request).reverse())}
    return show(request, "accounts/tokens.html", context, status=400 if form.errors else 200)


@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    form = RevocationForm(request.POST)
    if form.is_valid() and (token := _visible(request).filter(pk=form.cleaned_data["token"]).first()):
        messages.success(request, revoke_token(actor(request), token))
    else:
        messages.error(request, "You have no such token. It may have been revoked already.")
    return redirect("tokens")


def _visible(request: HttpRequest) -> QuerySet[Token]:
    tokens = Token.objects.select_related("user")
    return tokens if is_admin(request) else tokens.filter(user=actor(request))


def _hand_over(request: HttpRequest, token: Token, secret: str) -> HttpResponse:
    return show(request, "accounts/new_token.html", {"token": token, "secret": secret})
