from django.urls import path

from curation.views.rows import blocked, bulk, job_log, review_downloads, row_list

urlpatterns = [
    path("blocked/", blocked.blocked, name="blocked"),
    path("bulk/", bulk.count, name="bulk"),
    path("bulk/confirm/", bulk.confirm, name="bulk_confirm"),
    path("rows/", row_list.row_list, name="rows"),
    path("rows.csv", row_list.download, name="rows_csv"),
    path("reviews.csv", review_downloads.as_csv, name="reviews_csv"),
    path("reviews.jsonl", review_downloads.as_json_lines, name="reviews_jsonl"),
    path("rows/<slug:row_id>/retry/", job_log.retry, name="retry"),
    path("rows/<slug:row_id>/runs/<int:job_id>/", job_log.job_log, name="job_log"),
    path("rows/<slug:row_id>/runs/<int:job_id>/log.txt", job_log.download_log, name="download_log"),
    path("rows/<slug:row_id>/runs/<int:job_id>/cancel/", job_log.cancel, name="cancel"),
]
