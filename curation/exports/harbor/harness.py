"""The `grading` package as it travels with each task, so that its containers judge with our own code."""

import io
import zipfile
from importlib.metadata import version
from pathlib import Path

import grading

# The distributions that it imports or runs.
DEPENDENCIES = (
    "chardet",
    "filelock",
    "gitpython",
    "httpx2",
    "msgspec",
    "packaging",
    "platformdirs",
    "psutil",
    "pyarrow",
    "pyyaml",
    "tomli-w",
    "tree-sitter",
    "tree-sitter-bash",
    "tree-sitter-go",
    "tree-sitter-java",
    "tree-sitter-javascript",
    "tree-sitter-python",
    "tree-sitter-rust",
    "tree-sitter-typescript",
    "unidiff",
    "uv",
)


def pack_harness() -> bytes:
    """A zip file with no clock time in it. Its requirements.txt names the versions that are in use here."""
    package, packed = Path(grading.__file__).parent, io.BytesIO()
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.relative_to(package).parts
    }
    files["requirements.txt"] = "".join(f"{name}=={version(name)}\n" for name in DEPENDENCIES).encode()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
