"""The probe with which injection learns whether a function is entered."""

import re

from grading.languages.profile import Probe

# No helper could be defined before the module's own code calls it. Tests often replace `open` and `os`.
_SEEN = '__import__("sys").__dict__'
_MARK = '$folder "$index"'

PROBE = Probe(
    call=f'{_MARK} in {_SEEN} or {_SEEN}.setdefault({_MARK}, __import__("_io").FileIO({_MARK}, "w").close())',
    prologue=re.compile(r"""[rRuU]?['"]"""),
)
