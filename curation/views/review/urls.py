from django.urls import path

from curation.views.review import context, edits, panes, queue, row_page, strength, suggestions

urlpatterns = [
    path("review/", queue.start, name="review"),
    path("review/undo/", row_page.undo, name="undo"),
    path("rows/<slug:row_id>/", row_page.row_page, name="row"),
    path("rows/<slug:row_id>/claim/", queue.hold, name="claim"),
    path("rows/<slug:row_id>/draft/", row_page.draft, name="draft"),
    path("rows/<slug:row_id>/issue/", edits.change_issue, name="row_issue"),
    path("rows/<slug:row_id>/issue/dismiss/", suggestions.dismiss, name="row_dismiss"),
    path("rows/<slug:row_id>/help/", suggestions.help_menu, name="row_help"),
    path("rows/<slug:row_id>/help/progress/", suggestions.progress, name="row_help_progress"),
    path("rows/<slug:row_id>/revisions/", panes.revisions, name="row_revisions"),
    path("rows/<slug:row_id>/lines/", panes.diff_lines, name="row_lines"),
    path("rows/<slug:row_id>/results/", panes.result_rows, name="row_results"),
    path("rows/<slug:row_id>/repair/", panes.repaired_tests, name="row_repair"),
    path("rows/<slug:row_id>/context/", context.context_files, name="row_context"),
    path("rows/<slug:row_id>/context/change/", context.change_context, name="row_context_change"),
    path("rows/<slug:row_id>/context/search/", context.find_code, name="row_code_search"),
    path("rows/<slug:row_id>/context/preview/", context.preview_code, name="row_code_preview"),
    path("rows/<slug:row_id>/context/room/", context.make_room, name="row_context_room"),
    path("rows/<slug:row_id>/test-files/", panes.whole_test_files, name="row_test_files"),
    path("rows/<slug:row_id>/strength/", strength.strength_tab, name="row_strength"),
    path("rows/<slug:row_id>/strength/measure/", strength.measure, name="measure"),
    path("rows/<slug:row_id>/model/", panes.model_view, name="row_model"),
    path("releases/gate/measure/", strength.measure_held, name="measure_held"),
]
