import pytest

from curation.workers.doctor import model_finding

ADDRESS = "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize(
    ("url", "name", "health", "said"),
    [
        ("", "", "ok", "none"),
        (ADDRESS, "", "ok", "for a model's help, set PATCHBENCH_MODEL as well"),
        ("", "small", "warning", "without PATCHBENCH_MODEL_URL"),
        (ADDRESS, "small", "ok", f"small at {ADDRESS}"),
        ("localhost", "", "problem", "Set PATCHBENCH_MODEL_URL to"),
    ],
)
def test_doctor_says_what_the_models_settings_allow(monkeypatch, url, name, health, said):
    monkeypatch.setenv("PATCHBENCH_MODEL_URL", url)
    monkeypatch.setenv("PATCHBENCH_MODEL", name)
    finding = model_finding()
    assert (finding.health, said in finding.text) == (health, True)
