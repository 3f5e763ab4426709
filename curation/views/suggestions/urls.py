from django.urls import path

from curation.views.suggestions import asking, log

urlpatterns = [
    path("model/", log.work_list, name="suggestions"),
    path("model/<int:suggestion_id>/", log.suggestion_page, name="suggestion"),
    path("model/steer/", log.steer, name="steer_suggestions"),
    path("model/ask/", asking.preview_many, name="ask_model_many"),
    path("model/ask/confirm/", asking.confirm, name="ask_model_confirm"),
    path("rows/<slug:row_id>/ask/", asking.preview_one, name="ask_model"),
]
