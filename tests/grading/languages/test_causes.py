"""The telling line of what real tools print when they fail."""

import pytest

from grading.languages.common.causes import Lack, gist, lack_in, missing_programs, telling_line

NPM = """npm warn deprecated request@2.88.2: cannot be maintained
npm error code 1
npm error path /work/a1/node_modules/browser
npm error command failed
npm error command sh -c node install.mjs
npm error Error: getaddrinfo ENOTFOUND storage.example.com
npm error     at GetAddrInfoReqWrap.onlookupall (node:dns:120:26)
npm error A complete log of this run can be found in: /home/_logs/2026-01-01T10_00_00_000Z-debug-0.log
"""
MAVEN = """[INFO] BUILD FAILURE
[ERROR] COMPILATION ERROR :
[ERROR] /work/src/main/java/Calc.java:[3,9] cannot find symbol
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.11.0:compile
[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
"""
CARGO = """warning: unused import
error[E0432]: unresolved import `crate::table`
 --> src/lib.rs:1:5
error[E0425]: cannot find value `X` in this scope
error: could not compile `calc` (lib test) due to 2 previous errors
"""
PYTEST = """    raise KeyError(key) from None
E   KeyError: 'CALC_MODE'
=== 1 error in 0.12s ===
"""
MAKE = "make: protoc: No such file or directory\nmake: *** [Makefile:2: gen] Error 127"
KARMA = """01 06 2025 12:00:00.360:INFO [karma-server]: Karma v6.4.2 server started at http://localhost:9876/
01 06 2025 12:00:00.361:INFO [launcher]: Starting browser Chromium
{}
Chrome Headless 130.0.0.0 (Linux x86_64): Executed 0 of 0 SUCCESS (0.001 secs / 0 secs)
"""
UNMATCHED = 'Pattern "/home/cache/scratch/x1/work/repository/dist/a.js" does not match any file.'
THROWN = """Chrome Headless 130.0.0.0 (Linux x86_64) ERROR
  An error was thrown in afterAll
  Uncaught ReferenceError: require is not defined"""
JEST = "  \u25cf Test suite failed to run\n\n    Your test suite must contain a test.\n    at a.js:1"
DOCKER = "java.lang.IllegalStateException: Could not find a valid Docker environment.\n\tat A.b()"


@pytest.mark.parametrize(
    ("output", "line", "lack"),
    [
        (NPM, "Error: getaddrinfo ENOTFOUND storage.example.com", Lack.HOST),
        (MAVEN, "/work/src/main/java/Calc.java:[3,9] cannot find symbol", None),
        (
            "[ERROR] Failed to start a meter.\n[ERROR] Plugin a:b:1 is not in central -> [Help 1]",
            "Plugin a:b:1 is not in central -> [Help 1]",
            None,
        ),
        (
            "[ERROR] The build could not read 1 project -> [Help 1]\n[ERROR]   No parent POM -> [Help 2]",
            "No parent POM -> [Help 2]",
            None,
        ),
        (CARGO, "error[E0432]: unresolved import `crate::table`", None),
        (PYTEST, "KeyError: 'CALC_MODE'", None),
        (MAKE, "make: protoc: No such file or directory", Lack.PROGRAM),
        (DOCKER, "java.lang.IllegalStateException: Could not find a valid Docker environment", Lack.DOCKER),
        (
            "\x1b[31msh: 1: deno: not found\x1b[0m\n ELIFECYCLE  Command failed.",
            "sh: 1: deno: not found",
            Lack.PROGRAM,
        ),
        ("npm warn fetch ENOTFOUND a.example\nTypeError: x is undefined", "TypeError: x is undefined", None),
        ("Error: no /home/cache/scratch/x1/work/repository/a.js\npassed: an error", "Error: no a.js", None),
        ("one\ntwo\n", "two", None),
        ("", "", None),
    ],
)
def test_the_cause_is_quoted_and_not_the_closing_words(output, line, lack):
    assert (telling_line(output), lack_in(output)) == (line, lack)


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (KARMA.format(""), "the runner found no test to run"),
        (KARMA.format(THROWN), "Uncaught ReferenceError: require is not defined"),
        (
            KARMA.format(f"01 06 2025 12:00:00.362:WARN [filelist]: {UNMATCHED}"),
            'Pattern "dist/a.js" does not match any file',
        ),
        ("\n  0 passing (1ms)\n", "the runner found no test to run"),
        ("TAP version 13\n1..0\n# tests 0\n# time=12ms", "the runner found no test to run"),
        (JEST, "Your test suite must contain a test"),
        ("Only one suite may be open\nsuite('a', () => {\n  done();\n});", "Only one suite may be open"),
        ("  done();\n});\n ^\n\nNode.js v20.1.0", ""),
    ],
)
def test_neither_source_nor_a_runners_count_is_quoted(output, line):
    assert telling_line(output) == line


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/home/cache/environments/v1/a-1f/lib/python3.9/site-packages/calc/add.py", "calc/add.py"),
        ("file:///home/cache/environments/v1/a-1f/0/node_modules/calc/add.js", "node_modules/calc/add.js"),
        ("/home/cache/downloads/cargo/registry/src/index-6f/calc-1.0/src/lib.rs", "calc-1.0/src/lib.rs"),
        ("/home/cache/toolchains/v1/node-22/bin/node", "\u2026/bin/node"),
        ("/var/cache/apt/archives/lock", "/var/cache/apt/archives/lock"),
        ("src/store/cache/go/a/b/c.go", "src/store/cache/go/a/b/c.go"),
    ],
)
def test_our_own_folders_are_left_out_of_a_path(path, shown):
    assert telling_line(f"Error: cannot load ({path})") == f"Error: cannot load ({shown})"


def test_errors_are_compared_without_their_particulars():
    error = "Error: Cannot find module '/scratch/{}/repository/dist/{}.js' (node v{}, after {} ms)"
    first = gist(error.format("a1x", "calc", "20.1.0", 31))
    assert first == gist(error.format("zq", "calc", "22.14.2", 1207))
    assert first != gist(error.format("a1x", "other", "20.1.0", 31))


def test_missing_programs_are_named():
    output = f'{MAKE}\nexec: "jq": executable file not found in $PATH\nbash: line 2: bison: command not found'
    assert missing_programs(output) == ["protoc", "jq", "bison"]
