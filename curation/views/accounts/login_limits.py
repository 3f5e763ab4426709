"""What django-axes is told: whose attempt it is, where it comes from, and whether it is refused."""

from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest, HttpResponse
from ipware import get_client_ip

from curation.actions.accounts import lockouts

MOST_PROXIES = 8
_FORWARDED = ["HTTP_X_FORWARDED_FOR"]

# Marks a browser in which this account has logged in before. It grants nothing but its own count.
BROWSER_COOKIE = "known_browser"
BROWSER_AGE = timedelta(days=365)


class Limits(AxesDatabaseHandler):
    def is_locked(self, request: Any, credentials: dict[str, str] | None = None) -> bool:
        """The library has one limit for all that it counts, and these three differ."""
        self.clean_expired_user_attempts(request)
        name, address = account(request, credentials), request.axes_ip_address
        # The login page says so, because unlocking the account would not help.
        request.address_locked = lockouts.failures(ip_address=address) >= lockouts.MOST_FOR_SOURCE
        return (
            request.address_locked
            or lockouts.failures(username=name, ip_address=address) >= lockouts.MOST_FOR_PAIR
            or (not _known_browser(request) and lockouts.failures(username=name) >= lockouts.MOST_FOR_ACCOUNT)
        )


def account(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    return lockouts.name_digest((credentials or {}).get("username", ""))


def source(request: HttpRequest) -> str | None:
    """A known browser counts as an address of its own, and so does a /64, which is one IPv6 subscriber."""
    if browser := _known_browser(request):
        return str(IPv6Address(bytes.fromhex(browser)))
    address, _ = get_client_ip(request, request_header_order=["REMOTE_ADDR"])
    # Each proxy appends the address that it heard from. What comes before a stranger's is their own text.
    for hops in range(MOST_PROXIES):
        earlier, _ = get_client_ip(request, proxy_count=hops, request_header_order=_FORWARDED, strict=False)
        if not (address and earlier and any(ip_address(address) in proxy for proxy in settings.PROXIES)):
            break
        address = earlier
    if address and ":" in address:
        return str(IPv6Network((int(ip_address(address)), 64), strict=False).network_address)
    return address


def refusal(request: HttpRequest, page: HttpResponse, credentials: object) -> HttpResponse:
    page.status_code, page["Retry-After"] = 429, settings.AXES_COOLOFF_TIME.seconds
    return page


def _known_browser(request: HttpRequest) -> str | None:
    name = UsernameField().to_python(request.POST.get("username")) or ""
    return request.get_signed_cookie(BROWSER_COOKIE, "", salt=name, max_age=BROWSER_AGE)
