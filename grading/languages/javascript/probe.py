"""The probe with which injection learns whether a function is entered."""

import re

from grading.languages.profile import Probe

PROBE = Probe(
    call="patchbenchProbe($index)",
    header="// @ts-nocheck\n/* eslint-disable */\n",
    # A declaration is hoisted, and this one needs no import in either kind of module.
    helper="""\
function patchbenchProbe(index) {
  if (patchbenchProbe[index]) return;
  var host = globalThis.process;
  var files = host.getBuiltinModule ? host.getBuiltinModule("fs") : require("fs");
  files.closeSync(files.openSync($folder + index, "w"));
  patchbenchProbe[index] = true;
}""",
    prologue=re.compile(r"""['"]|super\s*\("""),
)
