"""Reading a failure: the line that tells its cause, and whether two failures are the same."""

import re
from enum import StrEnum
from functools import lru_cache

LONGEST = 240
# How the C library, Rust, curl and git say that there is no network. Any language may pass it on.
NO_NETWORK = (
    r"(?i:temporary failure in name resolution|name or service not known|failed to lookup address information"
    r"|network is unreachable|(?:could not|couldn't) resolve host)"
)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What tools put before every line of an error.
_LEAD = re.compile(
    r"^(?:(?:npm (?:ERR!|error)|\[(?:ERROR|FATAL)\]|E(?=\s)|Caused by:|\u27a4 YN\d+:"
    r"|[\d :.]+:(?:ERROR|WARN) \[[\w.-]+\]:"
    r"|[>\xd7\u2500-\u25ff]+)\s*)+"
)
_PROGRAM = re.compile(
    r"(?:^|: )([\w.+-]+): (?:command )?not found$|command not found: ([\w.+-]+)"
    r"|exec: \"([\w.+-]+)\": executable file not found|\bspawn(?:Sync)? ([\w.+-]+) ENOENT"
    r"|Cannot run program \"([\w.+-]+)\""
    r"|^(?:make(?:\[\d+\])?|(?:/usr/bin/)?env): ['\u2018]?([\w.+-]+)['\u2019]?: No such file"
    r"|FileNotFoundError: \[Errno 2\] No such file or directory: '([\w+-]+)'",
    re.MULTILINE,
)


class Lack(StrEnum):
    """What a failure wants that no version of a toolchain or a package has."""

    DOCKER = "Docker"
    HOST = "a host that cannot be reached"
    PROGRAM = "a program that is not installed"


_LACKS = {
    Lack.DOCKER: re.compile(
        r"(?i)valid Docker environment|connect to the Docker daemon|docker\.sock|container runtime strategy"
        r"|DockerException|\bdocker\W+(?:is |command |executable file )?not (?:found|running)"
    ),
    Lack.HOST: re.compile(
        rf"(?i){NO_NETWORK}|\bENOTFOUND\b|\bEAI_AGAIN\b|\bENETUNREACH\b|no such host|UnknownHostException"
        r"|Could not (?:GET|HEAD) '|tunnel(?:ing socket)? (?:could not|\w* ?failed)"
        r"|Import 'https?://\S+' failed|JSR package manifest for \S+ failed to load"
    ),
    Lack.PROGRAM: _PROGRAM,
}
# Warnings, stack frames, quoted source, and the closing words that every failure of a tool has.
_NOISE = re.compile(
    r"(?i)^(?:npm warn|\W*warn(?:ing)?\b|\[(?:INFO|DEBUG)\]|at \S|File \"|raise |throw |\d*\s*\||Traceback "
    r"|(?:note|hint|help|info)\b|code \w+$|(?:errno|path|syscall|cwd|command) |make(?:\[\d+\])?: \*\*\* \["
    r"|error: (?:could not compile|aborting|test failed)|FAIL(?:URE|ED)?\b|BUILD FAIL|COMPILATION ERROR"
    r"|(?:-> )?\[Help|Re-run Maven|passed: |[\u2713\u2714]|gyp (?:info|ERR! (?:stack at|not ok)))"
    r"|complete log of this run|ELIFECYCLE|Command failed(?: with|:|\.?$)|full stack trace"
    r"|For more information|build could not read \d|exit(?:ed with)? (?:status|code):? \d+\W*$"
    r"|^[\d :.]+:(?:INFO|DEBUG) \[|: Executed \d+ of \d+|^Chrom.*\) ERROR$|^Test suite failed to run$"
)
# Never quoted for want of better: punctuation, lines of source, and a runner's counts and signature.
_SAYS_NOTHING = re.compile(
    r"^\W*$|[{;]$|^Node\.js v\d|^TAP version|^1\.\.\d+$|^# (?:time=|\w+ +[\d.]+$)|^\d+ passing\b"
    r"|: Executed \d+ of \d+|^[\d :.]+:(?:INFO|DEBUG) \["
)
_NONE_FOUND = re.compile(r": Executed 0 of 0\b|^0 passing\b|^1\.\.0$")
_COMPILER = re.compile(
    r"fatal error: |error(?:\[E\d+\]| TS\d+):|\.java:\d+: error"
    r"|^\S+\.\w+:\[?\d+[:,]\d+\]?:? (?!warning|note)\S"
)
_NOT_INSTALLED = re.compile(
    r"(?i)cannot find (?:module|package)|no module named|cannot open shared object"
    r"|no matching (?:version|package)|ImportError: "
)
_EXCEPTION = re.compile(r"^(?:Uncaught )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: \S")
_STATED = re.compile(
    r"(?i)^(?:error|fatal|cause|panic)\b:? \S|\bERR_[A-Z_]+|Failed to execute goal|-> \[Help \d\]$|panicked"
)
_COMPLAINT = re.compile(
    r"(?i)\b(?:error|cannot|can't|could not|couldn't|unable to|failed|not found|no such|missing|invalid)\b"
    r"|does not match any file"
)
# Most telling first, each with the place of the match that counts. A compiler's first error causes the rest,
# while a chain of exceptions ends with its root.
_SIGNS = ((_COMPILER, 0), (_NOT_INSTALLED, -1), (_EXCEPTION, -1), (_STATED, 0), (_COMPLAINT, 0))
_CHECKOUT = re.compile(r"(?:file://)?/[^\s'\"]*/cache/[^\s'\"]*?/repository/")
_IN_CACHE = re.compile(
    r"(?<![\w.-])(?:file://)?/[^\s'\"]*/cache/"
    r"(?:builds|bytecode|cargo|compiled|downloads|environments|go|mirrors|scratch|toolchains)/[^\s'\"]+"
)
# Where a dependency's own path begins.
_PACKAGES = re.compile(r".*/(?:site-packages/|registry/src/[^/]+/|(?=node_modules/))")
_ADDRESS = re.compile(r"https?://|JSR package")
_PARTICULARS = re.compile(r"(?<![\w@.-])(?:/[^\s/:'\"()]*)+(?=/)|\b[\da-f]{7,}\b|\d+(?:[.:,T-]\d+)*")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def without_cache(text: str) -> str:
    """Our folders mean nothing to the reader, and would crowd the cause out of a sentence."""
    return _IN_CACHE.sub(lambda found: _shortened(found[0]), _CHECKOUT.sub("", text))


def _shortened(path: str) -> str:
    if packages := _PACKAGES.match(path):
        return path[packages.end() :]
    return "/".join(["\u2026", *path.split("/")[-2:]])


def telling_line(output: str) -> str:
    """The one line that a person would quote. Failing any sign of an error, the last that says anything."""
    return without_cache(_telling(output)).rstrip(".")[:LONGEST]


def lack_in(output: str) -> Lack | None:
    line = _telling(output)
    return next((lack for lack, sign in _LACKS.items() if sign.search(line)), None)


def lacks_something(output: str) -> bool:
    """Whether the error is about what was installed, and not about what the code does."""
    return lack_in(output) is Lack.PROGRAM or bool(_NOT_INSTALLED.search(_telling(output)))


def missing_programs(output: str) -> list[str]:
    found = _PROGRAM.finditer("\n".join(_lines(output)))
    return list(dict.fromkeys(match[match.lastindex or 0] for match in found))


def gist(output: str) -> str:
    """The cause without its folders, versions, times and numbers, which differ from one try to the next."""
    return _PARTICULARS.sub("#", _telling(output))


@lru_cache(maxsize=128)
def _telling(output: str) -> str:
    lines = _lines(output)
    plain = [line for line in lines if not _NOISE.search(line)]
    # Scripts probe for programs and go on without them, so a missing one counts only near the end.
    for lack, sign in _LACKS.items():
        if found := [line for line in plain[-12 if lack is Lack.PROGRAM else 0 :] if sign.search(line)]:
            # One that gives the address says what could not be had.
            return next((line for line in found if lack is Lack.HOST and _ADDRESS.search(line)), found[-1])
    for sign, place in _SIGNS:
        if found := [line for line in plain if sign.search(line)]:
            return found[place]
    said = [line for line in plain if not _SAYS_NOTHING.search(line)]
    if not said and any(map(_NONE_FOUND.search, lines)):
        return "the runner found no test to run"
    return (said or [line for line in lines if not _SAYS_NOTHING.search(line)] or [""])[-1]


def _lines(output: str) -> list[str]:
    lines = (_LEAD.sub("", line.strip()[:1000]) for line in without_colour(output).splitlines())
    return [line for line in lines if line]
