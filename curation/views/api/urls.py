"""The API's addresses. `entrance` has taken any last slash off."""

from django.urls import path
from django.views.generic import RedirectView

from curation.views.api import docs
from curation.views.api.entrance import ROOT
from curation.views.api.operations import api

_root = ROOT.strip("/")

urlpatterns = [
    path(_root, RedirectView.as_view(url=f"{ROOT}docs")),
    path(f"{_root}/openapi.json", docs.description),
    path(f"{_root}/docs", docs.page),
    path(f"{_root}/docs/<name>", docs.asset),
    path(f"{_root}/", api.urls),
]
