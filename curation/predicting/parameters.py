"""The fields of a request that a person gives."""

import msgspec

_OUR_FIELDS = ("model", "messages", "n", "stream")


def read_model_name(text: str) -> str:
    if not (text.strip() and text.isprintable()):
        raise ValueError("give the model's name as the server knows it")
    return text.strip()


def read_parameter(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    if not (name.isidentifier() and value and value.isprintable()):
        raise ValueError(f"give a name and a value, such as temperature=0, not {text!r}")
    if name in _OUR_FIELDS:
        raise ValueError(f"{name} is not yours to set; the model and the number of samples are given apart")
    try:
        return name, msgspec.json.decode(value)
    except ValueError:
        if value[0] in '[{"':
            raise ValueError(f"the value of {name} is not valid JSON") from None
        return name, value
