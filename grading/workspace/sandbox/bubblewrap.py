"""The bubblewrap command line: an empty machine, plus a list of what the command needs."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from grading.workspace.disk.layers import Layer
from grading.workspace.sandbox.own_address import network_with_address

USER = "patchbench"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# Not all of /etc: it holds secrets, and under root the sandbox's user owns them.
_ETC = (
    *("alternatives", "ld.so.*", "os-release", "debian_version", "protocols", "services", "mime.types"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("fonts", "terminfo", "locale.alias", "python3*", "perl", "java*", "maven", "chromium*"),
)
_NETWORK_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf")
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "localhost"),
)


def bubblewrap_prefix(
    private: Path,
    *,
    cwd: Path,
    writable: Sequence[Path],
    readable: Sequence[Path],
    hidden: Path,
    network: bool,
    layers: Sequence[Layer] = (),
    own_address: bool = False,
) -> list[str]:
    """`private` holds the run's home and tmp. `hidden` stays unseen even if a folder above it is bound."""
    # Suites test permissions, and so must not find themselves to be root.
    uid, gid = os.getuid() or 1000, os.getgid() or 1000
    isolated = network_with_address() if own_address and not network else ()
    argv = [*isolated, shutil.which("bwrap") or "bwrap", *_ISOLATION, "--uid", str(uid), "--gid", str(gid)]
    argv += [] if network or isolated else ["--unshare-net"]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    for name in ("/tmp", "/var/tmp"):
        argv += ["--bind", str(private / "tmp"), name]
    argv += _own_etc(private, uid, gid, network)
    for link in filter(Path.is_symlink, map(Path, _SYSTEM)):
        argv += ["--symlink", str(link.readlink()), str(link)]
    argv += _mounts(
        [private / "home", *writable], [*_system(os.getpid()), *readable], hidden.resolve(), layers
    )
    return [*argv, "--remount-ro", "/", "--chdir", str(cwd), "--"]


def is_always_shown(real_path: Path) -> bool:
    return any(map(real_path.is_relative_to, _system(os.getpid()).values()))


@lru_cache(maxsize=1)
def _system(_process: int) -> dict[Path, Path]:
    """What every command may read, each with its real path. Each job is a process, and so looks anew."""
    folders = [path for path in map(Path, _SYSTEM) if not path.is_symlink()]
    settings = [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
    return {path: path.resolve() for path in (*folders, *settings) if path.exists()}


def _own_etc(private: Path, uid: int, gid: int, network: bool) -> Iterator[str]:
    files = {
        "/etc/passwd": f"root:x:0:0::/root:/bin/sh\n{USER}:x:{uid}:{gid}::{private / 'home'}:/bin/sh\n",
        "/etc/group": f"root:x:0:\n{USER}:x:{gid}:\n",
        "/etc/hosts": "127.0.0.1 localhost\n::1 ip6-localhost\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    }
    sources = {name: private / Path(name).name for name in files}
    for name, text in files.items():
        sources[name].write_bytes(os.fsencode(text))
    if network:
        sources |= {name: Path(name) for name in _NETWORK_FILES if Path(name).exists()}
    for name, source in sources.items():
        yield from ("--ro-bind", str(source), name)


def _mounts(
    writable: Sequence[Path], readable: Sequence[Path], hidden: Path, layers: Sequence[Layer]
) -> Iterator[str]:
    wanted = dict.fromkeys(readable, "--ro-bind") | dict.fromkeys(writable, "--bind")
    wanted = {path.absolute(): flag for path, flag in wanted.items() if path.exists()}
    mounts: dict[Path, tuple[str, ...]]
    system = _system(os.getpid())
    real = {path: system.get(path) or path.resolve() for path in wanted}
    mounts = {real[path]: (flag, str(real[path])) for path, flag in wanted.items()}
    mounts |= {layer.path: layer.mount() for layer in layers}
    if hidden in mounts:
        raise ValueError(f"{hidden} holds the database and the secret key, and is never put in the sandbox.")
    if any(parent in mounts for parent in hidden.parents):
        mounts[hidden] = ("--tmpfs",)
    # A path that was given through a link must work under that name too.
    for path in sorted(wanted):
        shown = any(place in mounts for place in (path, *path.parents)) or str(path.parents[-2]) in _SYSTEM
        if not shown:
            mounts[path] = ("--symlink", str(real[path]))
    # Outer folders first, so that an inner one keeps its own rights.
    for path in sorted(mounts):
        yield from (*mounts[path], str(path))
