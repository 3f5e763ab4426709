"""The probe with which injection learns whether a function is entered."""

from grading.languages.profile import Probe

PROBE = Probe(
    call='patchbenchProbe($index, "$index")',
    header='; import patchbenchOS "os"; import patchbenchAtomic "sync/atomic"',
    header_after="package_clause",
    helper="""\
var patchbenchSeen [$count]uint32

func patchbenchProbe(index int, name string) {
    if patchbenchAtomic.SwapUint32(&patchbenchSeen[index], 1) == 0 {
        file, err := patchbenchOS.Create($folder + name)
        if err != nil {
            panic(err)
        }
        file.Close()
    }
}""",
)
