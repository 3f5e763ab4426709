"""Every address. Each area lists its own in its `urls.py`."""

from django.urls import include, path

AREAS = (
    *("review", "dashboard", "rows", "imports", "recipes"),
    *("releases", "results", "accounts", "quality", "suggestions"),
)

urlpatterns = [path("", include(f"curation.views.{area}.urls")) for area in AREAS]
handler500 = "curation.views.full_disk.failure_page"
