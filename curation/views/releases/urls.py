from django.urls import path

from curation.views.releases import changes, gate, licences, release_list, release_page

urlpatterns = [
    path("releases/licences/", licences.licences, name="licences"),
    path("releases/licences/<int:licence_id>/", licences.licence, name="licence"),
    path("releases/", release_list.releases, name="releases"),
    path("releases/preview/", release_list.preview, name="release_preview"),
    path("releases/gate/", gate.gate, name="gate"),
    path("releases/gate/verify/", gate.recheck, name="recheck"),
    path("releases/<int:release_id>/", release_page.release_page, name="release"),
    path("releases/<int:release_id>/changes/", changes.changes, name="release_changes"),
    path("releases/<int:release_id>/changes/<slug:row_id>/", changes.changed_row, name="changed_row"),
    path("releases/<int:release_id>/delete/", release_page.delete, name="delete_release"),
    path("releases/<int:release_id>/<str:name>", release_page.download, name="download"),
]
