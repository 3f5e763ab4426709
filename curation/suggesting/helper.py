"""Which model helps. There is none until both its name and its server are set."""

import os
from dataclasses import dataclass

from curation.predicting.endpoint import URL, Endpoint
from grading.core.config import BadSetting

MODEL = "PATCHBENCH_MODEL"
LONGEST_NAME = 200


@dataclass(frozen=True)
class Helper:
    name: str
    url: str

    @classmethod
    def from_environment(cls) -> "Helper":
        name = os.environ.get(MODEL, "").strip()
        if unset := unset_variables():
            wanted = " and ".join(unset) if len(unset) > 1 else f"{unset[0]} as well"
            raise BadSetting(f"To turn on a model's help, set {wanted}, and start PatchBench again.")
        if len(name) > LONGEST_NAME or not name.isprintable():
            raise BadSetting(f"Set {MODEL} to the model's name as the server knows it.")
        return cls(name, Endpoint.from_environment().url)


def unset_variables() -> list[str]:
    return [each for each in (URL, MODEL) if not os.environ.get(each, "").strip()]


def why_off() -> str:
    """Empty while a model helps."""
    try:
        Helper.from_environment()
    except BadSetting as error:
        return str(error)
    return ""
