from django.urls import path

from curation.views.results import comparison, grading_runs, new_runs, predictions, publishing

urlpatterns = [
    path("results/", comparison.results, name="results"),
    path("results/new/", new_runs.upload, name="upload_predictions"),
    path("results/new/report/", new_runs.upload_report, name="upload_report"),
    path("results/new/model/", new_runs.run_model, name="run_model"),
    path("results/page.html", publishing.static_page, name="results_page"),
    path("results/runs/<int:grading_run_id>/", grading_runs.run_page, name="grading_run"),
    path("results/runs/<int:grading_run_id>/report.json", grading_runs.report, name="grading_report"),
    path("results/runs/<int:grading_run_id>/predictions.jsonl", grading_runs.answers, name="model_answers"),
    path("results/runs/<int:grading_run_id>/steer/", grading_runs.steer, name="steer_grading_run"),
    path("results/runs/<int:grading_run_id>/delete/", grading_runs.delete, name="delete_grading_run"),
    path("results/predictions/<int:prediction_id>/", predictions.prediction_page, name="prediction"),
    path("results/predictions/<int:prediction_id>/steer/", predictions.steer, name="steer_prediction"),
]
