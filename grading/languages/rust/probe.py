"""The probe with which injection learns whether a function is entered."""

import re

from grading.languages.profile import Probe

PROBE = Probe(
    # It names `std` itself, which a `no_std` crate has too when it is tested.
    call="""{
    extern crate std as patchbench_std;
    static SEEN: patchbench_std::sync::atomic::AtomicBool =
        patchbench_std::sync::atomic::AtomicBool::new(false);
    if !SEEN.swap(true, patchbench_std::sync::atomic::Ordering::Relaxed) {
        patchbench_std::fs::File::create(concat!($folder, $index)).unwrap();
    }
}""",
    prologue=re.compile(r"#!\["),
    unfit=re.compile(r"(pub\s*(\([^)]*\))?\s*)?const\b"),
)
