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


def test_errors_are_compared_without_their_particulars():
    error = "Error: Cannot find module '/scratch/{}/repository/dist/{}.js' (node v{}, after {} ms)"
    first = gist(error.format("a1x", "calc", "20.1.0", 31))
    assert first == gist(error.format("zq", "calc", "22.14.2", 1207))
    assert first != gist(error.format("a1x", "other", "20.1.0", 31))


def test_missing_programs_are_named():
    output = f'{MAKE}\nexec: "jq": executable file not found in $PATH\nbash: line 2: bison: command not found'
    assert missing_programs(output) == ["protoc", "jq", "bison"]
