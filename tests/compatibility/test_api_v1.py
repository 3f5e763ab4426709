"""`api_v1.txt` has the names that /api/v1/ has promised. Add to it at a release, and never take from it.

Generated clients name their methods and classes after the operations and schemas, so those count too.
"""

from pathlib import Path

PROMISED = Path(__file__).with_name("api_v1.txt")


def names_in(document):
    """The parameters of each call, and the fields or values of each schema."""
    names = {
        name: [*schema.get("properties", ()), *schema.get("enum", ())]
        for name, schema in document["components"]["schemas"].items()
    }
    for path, methods in document["paths"].items():
        for method, call in methods.items():
            form = call.get("requestBody", {}).get("content", {}).get("multipart/form-data")
            names[f"{method.upper()} {path} {call['operationId']}"] = [
                *(each["name"] for each in call["parameters"]),
                *(form["schema"]["properties"] if form else ()),
            ]
    return names


def test_no_promised_name_has_gone(client):
    present = names_in(client.get("/api/v1/openapi.json").json())

    for line in PROMISED.read_text().splitlines():
        owner, _, names = line.partition(":")
        assert set(names.split()) <= set(present[owner]), owner
