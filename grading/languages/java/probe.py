"""The probe with which injection learns whether a function is entered."""

import re

from grading.languages.profile import Probe

PROBE = Probe(
    call="PatchbenchProbe.enter($index)",
    helper="""\
@SuppressWarnings("all")
final class PatchbenchProbe {
  private static final boolean[] seen = new boolean[$count];

  private PatchbenchProbe() {}

  static void enter(int index) {
    if (!seen[index]) {
      seen[index] = true;
      try {
        new java.io.FileOutputStream($folder + index).close();
      } catch (java.io.IOException error) {
        throw new IllegalStateException(error);
      }
    }
  }
}""",
    prologue=re.compile(r"(<[^(]*>\s*)?(this|([\w.]+\.)?super)\s*\("),
)
