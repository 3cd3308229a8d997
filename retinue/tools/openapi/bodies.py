"""Adds an operation's request body to its inputs, in the best of the media types that the operation takes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import strip_descriptions
from retinue.tools.openapi import media_types
from retinue.tools.openapi.inputs import Inputs
from retinue.tools.openapi.schemas import Schema
from retinue.tools.request_bodies import MEDIA_TYPES
from retinue.tools.requests import SAFE_METHODS

_BY_PREFERENCE = ("json", "form", "multipart", "text", "file")
_MAX_MEDIA_TYPES = 30
_MAX_OUTLINE_CHARACTERS = 4000
_NAMES_A_FILE = re.compile(r"\b(id|identifier|url|uri|name|path)\b", re.IGNORECASE)
_BINARY_TYPE = re.compile("image/|audio/|video/|octet-stream|pdf|zip|officedocument")
_FILE_PATHS: dict[str, Schema] = {
    "one": {"type": "string"},
    "many": {"type": ["array", "string"], "items": {"type": "string"}, "minItems": 1},
}


@dataclass(frozen=True)
class _Choice:
    media_type: str
    kind: str  # One of _BY_PREFERENCE.
    described: dict[str, Any]
    schema: Any


def add_body(inputs: Inputs, operation: dict[str, Any]) -> str:
    """Add the arguments that make up the body, and return the body's format."""
    document = inputs.schemas.document
    body = document.resolve(operation.get("requestBody") or {}, "`requestBody`")
    if not (content := document.resolve(body.get("content") or {}, "`content`")):
        return "none"
    choice = _choose(inputs, content)
    if inputs.method in SAFE_METHODS:
        fields = inputs.schemas.merge_fields(choice.schema)
        if choice.kind == "form":  # This is how a browser sends a form with GET.
            _add_fields(inputs, choice, fields, "query")
        if choice.kind == "form" or not (body.get("required") is True or fields["properties"]):
            return "none"
    if choice.kind in ("text", "file"):
        _add_raw_body(inputs, choice, body, is_only_type=len(content) == 1)
        return "raw"
    if choice.kind == "multipart":
        fields = inputs.schemas.merge_fields(choice.schema)
        _add_fields(inputs, choice, fields if fields["properties"] else {"properties": {"file": {}}, "required": []})
        return "multipart"
    plain = inputs.schemas.as_plain_object(choice.schema)
    if plain and plain["properties"] and not plain["properties"].keys() & inputs.properties.keys():
        _add_fields(inputs, choice, plain)
    else:
        _add_whole_body(inputs, choice, body)
    is_usual = re.sub(r"(?i);\s*charset=[^;]*", "", choice.media_type).lower() in MEDIA_TYPES.values()
    if not is_usual and media_types.is_exact(choice.media_type):
        inputs.headers["Content-Type"] = choice.media_type
    elif choice.kind == "json" and inputs.json_type not in (None, MEDIA_TYPES["json"]):
        inputs.headers["Content-Type"] = str(inputs.json_type)
    return choice.kind


def _choose(inputs: Inputs, content: dict[str, Any]) -> _Choice:
    choices, errors = [], []
    for media_type, given in list(content.items())[:_MAX_MEDIA_TYPES]:
        try:
            described = inputs.schemas.document.resolve(given or {}, "`content`")
            schema = inputs.schemas.convert(described.get("schema", {}))
            choices.append(_Choice(media_type, _classify(inputs, media_type, schema), described, schema))
        except ValueError as error:
            errors.append(error)
    if not choices:
        raise errors[0]
    if len(choices) == 1:
        return choices[0]

    def rank(choice: _Choice) -> tuple[bool, int, bool]:
        is_plain = media_types.strip_parameters(choice.media_type) == MEDIA_TYPES["json"]
        return not _fits(inputs, choice), _BY_PREFERENCE.index(choice.kind), not is_plain

    best = min(choices, key=rank)
    upload = next((one for one in choices if one.kind == "multipart" and _list_fields_with_files(inputs, one)), best)
    if upload is best or best.kind == "multipart":
        return best
    # A form cannot carry nested values as faithfully as JSON does.
    usual, with_files = (inputs.schemas.merge_fields(one.schema)["properties"] for one in (best, upload))
    is_flat = not any("object" in inputs.schemas.join_types(one, with_items=True) for one in with_files.values())
    if is_flat and (usual.keys() <= with_files.keys() or best.kind in ("text", "file")):
        return upload
    inputs.warnings.append(
        "Files cannot be sent: the import takes the operation's JSON or form body, and not its multipart one."
    )
    return best


def _list_fields_with_files(inputs: Inputs, choice: _Choice) -> list[str]:
    fields = inputs.schemas.merge_fields(choice.schema)["properties"]
    return [key for key, schema in fields.items() if inputs.schemas.count_files(schema)]


def _classify(inputs: Inputs, media_type: str, schema: Any) -> str:
    bare = media_types.strip_parameters(media_type)
    if bare == "multipart/form-data":
        return "multipart"
    if bare.startswith("multipart/"):
        raise ValueError(f"Its body is {bare[:100]}. The only multipart type that is supported is form-data.")
    if inputs.schemas.count_files(schema) == "one" or (bare, schema) == ("*/*", {}):
        return "file"
    if bare == MEDIA_TYPES["form"]:
        return "form"
    return "json" if media_types.is_json(bare) else "text" if media_types.is_text(bare) else "file"


def _fits(inputs: Inputs, choice: _Choice) -> bool:
    """Say whether a value of the choice's schema means what it should in the choice's media type."""
    bare, kinds = media_types.strip_parameters(choice.media_type), inputs.schemas.join_types(choice.schema)
    if bare.endswith("json-patch+json"):
        return "array" in kinds
    if bare.endswith("merge-patch+json") and "array" in kinds:
        return False
    if choice.kind in ("form", "multipart") and kinds and "object" not in kinds:
        return False
    return choice.kind not in ("json", "form") or not _list_fields_with_files(inputs, choice)


def _add_fields(inputs: Inputs, choice: _Choice, fields: Schema, place: str = "body") -> None:
    document, is_json = inputs.schemas.document, choice.kind == "json"
    encodings = {} if is_json else document.resolve(choice.described.get("encoding") or {}, "`encoding`")
    # A JSON field needs a placement only so that no key of a spread object can pose as it.
    is_placed = not is_json or any(one.get("style") == "spread" for one in inputs.placements.values())
    properties, required = fields["properties"], set(fields["required"])
    undeclared = [key for key in (*fields["required"], *_list_example_keys(inputs, choice)) if key not in properties]
    for key, schema in (properties | {key: {} for key in undeclared}).items():
        is_required = key in required
        if inputs.fills(place, key, schema, is_required=is_required):
            continue
        encoding = document.resolve(encodings.get(key) or {}, "`encoding`")
        placement: dict[str, Any] = {"in": place}
        part_type = str(encoding.get("contentType", "")) if choice.kind == "multipart" else ""
        files = _count_files(inputs, key, schema, part_type) if choice.kind == "multipart" else None
        if files:
            words = {"description": text} if (text := inputs.schemas.get_description(schema)) else {}
            schema = _FILE_PATHS[files] | words
        elif encoding.keys() & {"style", "explode"}:
            placement["style"] = inputs.choose_style(encoding, schema, key)
        elif media_types.is_json(str(encoding.get("contentType"))) and "array" in inputs.schemas.join_types(schema):
            placement["style"] = "json"
        placement["content_type"] = media_types.is_exact(part_type) and "," not in part_type and part_type
        name = inputs.add(key, schema, placement, is_required=is_required)
        inputs.files += [name] if files else []
        if not is_placed and name == key:
            del inputs.placements[name]


def _count_files(inputs: Inputs, key: str, schema: Any, part_type: str) -> str | None:
    if files := inputs.schemas.count_files(schema):
        return files
    is_called_file = key.lower().removesuffix("[]") in ("file", "files")
    is_reference = _NAMES_A_FILE.search(inputs.schemas.get_description(schema)[:30])
    if not (_BINARY_TYPE.search(part_type) or (is_called_file and not is_reference)):
        return None
    return "many" if "array" in inputs.schemas.join_types(schema) else "one"


def _list_example_keys(inputs: Inputs, choice: _Choice) -> list[str]:
    """List the fields of the body's examples. Documents often show a field there that their schema leaves out."""
    document, examples = inputs.schemas.document, [choice.described.get("example")]
    with suppress(ValueError):
        examples.append(document.resolve(choice.described.get("schema", {}), "`schema`").get("example"))
        listed = document.resolve(choice.described.get("examples") or {}, "`examples`")
        examples += [document.resolve(one, "An example").get("value") for one in listed.values()]
    return [key for example in examples if isinstance(example, dict) for key in example]


def _add_whole_body(inputs: Inputs, choice: _Choice, body: dict[str, Any]) -> None:
    fields, schema = inputs.schemas.merge_fields(choice.schema), choice.schema
    filled = [
        key
        for key, part in fields["properties"].items()
        if inputs.fills("body", key, part, is_required=key in fields["required"])
    ]
    if filled:
        schema = inputs.schemas.omit_fields(schema, filled)
    style = "brackets" if choice.kind == "form" and "deepObject" in str(choice.described.get("encoding")) else None
    description = body["description"] if isinstance(body.get("description"), str) else "The request's body."
    schema = {"description": description, **schema} if isinstance(schema, dict) else schema
    inputs.add("body", schema, {"in": "whole_body", "style": style}, is_required=body.get("required") is True)


def _add_raw_body(inputs: Inputs, choice: _Choice, body: dict[str, Any], *, is_only_type: bool) -> None:
    is_file = choice.kind == "file"
    what = f"The {'file to send' if is_file else 'text of the body'}, as {choice.media_type[:100]}."
    about = body.get("description") or inputs.schemas.get_description(choice.schema)
    schema = {"type": "string", "description": f"{what} {about}".strip()}
    if not is_file and "object" in inputs.schemas.join_types(choice.schema, with_items=True):
        outline = jsontext.dumps(strip_descriptions(inputs.schemas.complete({"allOf": [choice.schema]})))
        schema["description"] += f" Its content, as JSON Schema: {outline[:_MAX_OUTLINE_CHARACTERS]}"
    is_required = body.get("required") is True or inputs.method == "PUT"  # An empty PUT would blank what is stored.
    name = inputs.add("file" if is_file else "body", schema, {"in": "whole_body"}, is_required=is_required)
    inputs.files += [name] if is_file else []
    # Among several types, such as image/png and image/jpeg, the file's own type is sent.
    takes_any_file = media_types.strip_parameters(choice.media_type) == "application/octet-stream"
    if media_types.is_exact(choice.media_type) and (is_only_type or takes_any_file or not is_file):
        inputs.headers["Content-Type"] = choice.media_type
