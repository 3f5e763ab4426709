"""Running micromamba: the host's, or else one of our own."""

import os
from collections.abc import Sequence
from pathlib import Path
from shutil import which

from grading.core.config import Config
from grading.core.log import Log, LogStep, Phase
from grading.workspace.cache.holds import hold
from grading.workspace.disk.scratch import remove_tree, scratch_folder
from grading.workspace.locks import locked
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.channel import download_micromamba
from grading.workspace.toolchains.download_cache import Unavailable, attended, cached_download, shelf
from grading.workspace.toolchains.trust import host_bundle

INSTALL_SECONDS = 1800


def find_micromamba(config: Config, log: Log) -> Path:
    if found := which("micromamba"):
        return Path(found).resolve()

    def build(folder: Path) -> None:
        attended(log, "Download micromamba", lambda: download_micromamba(folder / "micromamba"))

    return cached_download(config, log, "micromamba", build) / "micromamba"


def run_micromamba(
    title: str,
    arguments: Sequence[str],
    folder: Path,
    config: Config,
    log: Log,
    *,
    output: Path | None = None,
) -> None:
    """It may write in `folder` and its own package cache. Raises Unavailable."""
    micromamba, bundle = find_micromamba(config, log), host_bundle()
    root = hold(config, shelf(config) / "conda", shared=True)
    root.mkdir(parents=True, exist_ok=True)
    env = {"MAMBA_ROOT_PREFIX": str(root), "CONDA_PKGS_DIRS": str(root / "pkgs")}
    if bundle and not {"MAMBA_SSL_VERIFY", "CONDA_SSL_VERIFY"} & set(os.environ):
        env["MAMBA_SSL_VERIFY"] = str(bundle)
    readable = [micromamba, *filter(None, [bundle])]
    shell = Shell(config, log, root, writable=[root, folder], readable=readable, env=env)
    argv = [str(micromamba), *arguments, "--override-channels", "--channel=conda-forge"]
    if output:
        argv = ["sh", "-c", 'exec "$@" > "$0"', str(output), *argv]
    # Deleting can take as long as unpacking did, so it comes after the lock is given up.
    with (
        scratch_folder(config) as waste,
        locked(root.with_suffix(".lock"), log, Phase.SETUP, "Wait for another worker's download"),
    ):
        entry = shell.run(Phase.SETUP, title, argv, network=True, timeout=INSTALL_SECONDS)
        if not output:
            _set_aside(root / "pkgs", folder, waste)
    if entry.exit_code != 0:
        raise Unavailable(_cause(entry))


def _set_aside(cache: Path, environment: Path, waste: Path) -> None:
    """Packages and manuals go (Rust's outweigh its compiler). The index, in `cache`, is worth keeping."""
    paths = [] if (environment / "share").is_symlink() else list(environment.glob("share/doc"))
    if cache.is_dir() and not cache.is_symlink():
        paths += (path for path in cache.iterdir() if path.name != "cache")
    for number, path in enumerate(paths):
        try:
            path.rename(waste / str(number))
        except OSError:
            remove_tree(path)


def _cause(entry: LogStep) -> str:
    if entry.exit_code is None:
        return "the download took too long"
    if "Could not solve" in entry.output:
        return "conda-forge has no such build for this machine"
    last = entry.output.strip().rpartition("\n")[2].strip().removeprefix("critical libmamba ")
    return f"micromamba failed ({last[:200]})"
