import secrets

from django import template
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def form_tokens(context: template.Context) -> str:
    """In place of `csrf_token`, for a form that must count once however often it is sent."""
    hidden = '<input type="hidden" name="{}" value="{}">'
    return format_html(
        hidden * 2, "csrfmiddlewaretoken", context["csrf_token"], "form_id", secrets.token_hex(16)
    )
