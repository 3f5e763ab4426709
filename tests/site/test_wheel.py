"""The wheel works with no checkout beside it."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[2]
PLACES = {
    "patchbench_site": "patchbench_site",
    "curation": "curation",
    "grading": "grading",
    "patchbench": "patchbench",
    "templates": "patchbench_site/templates",
    "static": "patchbench_site/static",
}


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in files if not {"__pycache__", ".DS_Store"} & set(path.parts)}


@pytest.fixture
def site_packages(tmp_path):
    """The project alone, built and installed; its dependencies are those of the tests."""
    target = tmp_path / "site-packages"
    install = ["pip", "install", "--no-deps", "--no-cache", "--python", sys.executable, "--target", target]
    subprocess.run([find_uv_bin(), "build", "--quiet", "--out-dir", tmp_path / "dist", ROOT], check=True)
    subprocess.run([find_uv_bin(), *install, *tmp_path.glob("dist/*.whl")], check=True)
    return target


@pytest.mark.slow
def test_an_installed_wheel_has_every_file_and_serves_the_demo(site_packages, new_installation):
    for source, installed in PLACES.items():
        assert files_in(ROOT / source) - files_in(site_packages / installed) == set()
    # Marked, so that the checkout's copy cannot pass for it.
    stylesheet = next((site_packages / PLACES["static"]).rglob("*.css"))
    stylesheet.write_text(stylesheet.read_text() + "/* installed */")

    server = new_installation.start(
        "serve", "--demo", "--port", 0, "--workers", 0, PYTHONPATH=str(site_packages)
    )
    announcement = server.stdout.readline()
    assert "is running at" in announcement, server.communicate()[1]

    address, browser = announcement.split()[-1], build_opener(ProxyHandler({}))
    with browser.open(address) as login_page:
        assert b'type="password"' in login_page.read()
    with browser.open(f"{address}{stylesheet.relative_to(site_packages / 'patchbench_site')}") as reply:
        assert reply.read().endswith(b"/* installed */")
    with browser.open(f"{address}api/v1/docs") as docs:
        needed = re.findall(r'(?:href|src|data-url)="/([^"]+)"', docs.read().decode())
    assert "api/v1/docs/swagger-ui-bundle.js" in needed
    for path in set(needed):
        with browser.open(f"{address}{path}") as reply:
            assert reply.url.endswith(path)
