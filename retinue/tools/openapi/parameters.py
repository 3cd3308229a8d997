"""Adds an operation's path, query and header parameters to its inputs."""

from collections.abc import Iterable
from typing import Any

from retinue.core.headers import check_header_name
from retinue.tools.openapi.documents import Document
from retinue.tools.openapi.inputs import Inputs
from retinue.tools.openapi.media_types import is_exact, is_json

Parameter = dict[str, Any]

_PLACES = ("path", "query", "header", "cookie")
_SET_BY_THE_CLIENT = ("accept", "content-type", "content-length", "host")


def read_parameters(document: Document, *owners: dict[str, Any]) -> list[Parameter]:
    """Return the parameters of a path and of its operation, whose own take precedence."""
    found, places = {}, (*_PLACES, *(("body", "formData") if document.is_swagger else ()))
    for owner in owners:
        if not isinstance(listed := owner.get("parameters") or [], list):
            raise ValueError("`parameters` must be a list.")
        for entry in listed:
            parameter = document.resolve(entry, "A parameter")
            if parameter.get("in") not in places or not (parameter.get("name") or parameter["in"] == "body"):
                raise ValueError(f"A parameter needs a `name`, and `in` must be one of: {', '.join(places)}.")
            name = str(parameter.get("name"))
            found[parameter["in"], name.lower() if parameter["in"] == "header" else name] = {**parameter, "name": name}
    return list(found.values())


def add_parameters(inputs: Inputs, parameters: list[Parameter], in_path: Iterable[str]) -> None:
    of_path = {one["name"]: one for one in parameters if one["in"] == "path"}
    for key in dict.fromkeys(in_path):  # Path parameters go first, since they cannot be renamed.
        if key.startswith("+"):
            raise ValueError(
                f"Its path parameter {key[:100]} spans several segments, so it could reach other operations."
            )
        _add(inputs, of_path.get(key, {"in": "path", "name": key, "schema": {"type": "string"}}))
    for parameter in (one for one in parameters if one["in"] != "path"):
        try:
            _add(inputs, parameter)
        except ValueError as error:
            about = f"the {parameter['in']} parameter {parameter['name'][:100]}"
            if parameter.get("required") is True:
                raise ValueError(f"It cannot be sent with {about}. {error}") from None
            inputs.warnings.append(f"The import leaves out {about}, which is optional. {error}")


def _add(inputs: Inputs, parameter: Parameter) -> None:
    place, key, document = parameter["in"], parameter["name"], inputs.schemas.document
    content = document.resolve(parameter.get("content") or {}, "`content`")
    media_type, described = next(iter(content.items()), (None, parameter))
    schema = inputs.schemas.convert(document.resolve(described, "`content`").get("schema", {}))
    if isinstance(description := parameter.get("description"), str) and isinstance(schema, dict):
        schema = {**schema, "description": description}
    if parameter.get("deprecated") is True and isinstance(schema, dict):
        schema = {**schema, "deprecated": True}
    is_required = parameter.get("required") is True or place == "path"
    if place == "header" and key.lower() in _SET_BY_THE_CLIENT:
        fixed = _find_fixed_type(schema)  # Some APIs choose their version by such a header.
        if fixed and key.lower() == "accept" and (is_required or is_json(fixed)):
            inputs.headers["Accept"] = fixed
        elif fixed and key.lower() == "content-type" and is_json(fixed):
            inputs.json_type = fixed
        return
    if place == "cookie":
        if ("header", "cookie") not in inputs.credentials.places:
            raise ValueError("Only a credential can set a cookie: add one with `header: Cookie` to `extra_auth`.")
        return
    if place != "path" and inputs.fills(place, key, schema, is_required=is_required):
        return
    if place == "header":
        check_header_name(key, from_argument=True)
    if media_type:
        style = "json" if is_json(media_type) and place != "path" else None
    else:
        style = inputs.choose_style({"style": "form" if place == "query" else "simple", **parameter}, schema, key)
    name = inputs.add(key, schema, {"in": place, "style": style}, is_required=is_required)
    if place == "path" and not style:
        del inputs.placements[name]


def _find_fixed_type(schema: Any) -> str | None:
    choices = schema.get("enum", []) if isinstance(schema, dict) else []
    value = str(choices[0] if len(choices) == 1 else isinstance(schema, dict) and schema.get("default"))
    return value if is_exact(value) else None
