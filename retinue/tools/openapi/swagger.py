"""Converts the parts of a Swagger 2.0 document to OpenAPI 3.0. Its schemas and references stay where they are."""

from typing import Any
from urllib.parse import urlsplit

from retinue.tools.openapi.documents import Document
from retinue.tools.request_bodies import MEDIA_TYPES

Part = dict[str, Any]

_STYLES = {"csv": "form", "ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited", "multi": "form"}
_NOT_OF_THE_SCHEMA = ("name", "in", "required", "collectionFormat", "allowEmptyValue", "schema")
_MULTIPART = "multipart/form-data"


def find_server(document: Document, operation: Part, fetched_from: str) -> str:
    """Return the API's URL. Without a `host`, the URL is relative to that of the document."""
    root = document.root
    base_path = "/" + str(root.get("basePath") or "").lstrip("/")
    if not (host := root.get("host")):
        return base_path
    schemes = _as_list(operation.get("schemes") or root.get("schemes"))
    own = urlsplit(fetched_from)
    is_plain = (own.netloc, own.scheme) == (host, "http") or ("http" in schemes and "https" not in schemes)
    return f"{host}{base_path}" if "://" in str(host) else f"{'http' if is_plain else 'https'}://{host}{base_path}"


def convert_operation(document: Document, operation: Part, parameters: list[Part]) -> tuple[Part, list[Part]]:
    """Return the operation with a `requestBody` and its responses' `content`, and its remaining parameters."""
    consumes, produces = (_as_list(operation.get(key) or document.root.get(key)) for key in ("consumes", "produces"))
    converted = {**operation, "responses": {"200": {"content": dict.fromkeys(produces, True)}}}
    if fields := [one for one in parameters if one["in"] == "formData"]:
        converted["requestBody"] = _convert_form(fields, consumes)
    elif body := next((one for one in parameters if one["in"] == "body"), None):
        described = {"schema": body.get("schema", {}), "example": body.get("x-example")}
        converted["requestBody"] = {**body, "content": dict.fromkeys(consumes or [MEDIA_TYPES["json"]], described)}
    return converted, [_convert_parameter(one) for one in parameters if one["in"] not in ("formData", "body")]


def _convert_parameter(parameter: Part) -> Part:
    return {**parameter, "schema": _get_schema(parameter), **_get_style(parameter)}


def _convert_form(fields: list[Part], consumes: list[str]) -> Part:
    properties = {field["name"]: _get_schema(field) for field in fields}
    has_file = any("file" in (field.get("type"), _get_item_type(field)) for field in fields)
    is_multipart = has_file or (_MULTIPART in consumes and MEDIA_TYPES["form"] not in consumes)
    required = [field["name"] for field in fields if field.get("required") is True]
    described = {
        "schema": {"type": "object", "properties": properties, "required": required},
        "encoding": {field["name"]: _get_style(field) for field in fields},
    }
    return {"required": bool(required), "content": {_MULTIPART if is_multipart else MEDIA_TYPES["form"]: described}}


def _get_schema(parameter: Part) -> Any:
    own = {keyword: value for keyword, value in parameter.items() if keyword not in _NOT_OF_THE_SCHEMA}
    return own if "type" in own else parameter.get("schema", own)


def _get_item_type(parameter: Part) -> Any:
    return parameter["items"].get("type") if isinstance(parameter.get("items"), dict) else None


def _get_style(parameter: Part) -> Part:
    if parameter.get("type") != "array" or _get_item_type(parameter) == "file":
        return {}
    given = str(parameter.get("collectionFormat", "csv"))
    return {"style": _STYLES.get(given, given), "explode": given == "multi"}


def _as_list(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else [value] if isinstance(value, str) else []
