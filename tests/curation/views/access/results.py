EXPECTED = {
    "results": ("get", 403, 200),
    "upload_predictions": ("get", 403, 200),
    "upload_report": ("get", 403, 200),
    "run_model": ("get", 403, 200),
    "results_page": ("get", 403, 200),
    "model_answers": ("get", 403, 302),
    "grading_run": ("get", 403, 200),
    "grading_report": ("get", 403, 200),
    "steer_grading_run": ("post", 403, 302),
    "delete_grading_run": ("get", 403, 200),
    "prediction": ("get", 403, 200),
    "steer_prediction": ("post", 403, 302),
}
