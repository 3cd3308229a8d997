"""Generates the Python client's types with datamodel-code-generator, its methods, and its synchronous modules."""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clientgen import NOTICE, ROOT
from clientgen.operations import Operation, Schema, as_class_name, get_query_kind, group_operations

PACKAGE = ROOT / "clients/python/src/retinue_client"
OUTPUT = PACKAGE / "_generated"

_COMMON_OPTIONS = (
    "--input-file-type=openapi --target-python-version=3.11 --enum-field-as-literal=all --use-type-alias "
    "--strict-nullable --use-field-description --use-schema-description --use-single-line-docstring "
    "--disable-timestamp --no-formatters --disable-warnings"
)
_MODEL_OPTIONS = "--output-model-type=pydantic_v2.BaseModel --base-class=retinue_client._model.Model"
_PARAMS_OPTIONS = "--output-model-type=typing.TypedDict --no-use-closed-typed-dict --disable-future-imports"
# The server enforces these. A client that did too would refuse a newer server's responses.
_CONSTRAINTS = ("minLength", "maxLength", "pattern", "minimum", "maximum", "minItems", "maxItems", "exclusiveMinimum")
_QUERY_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "time": "datetime | str",
    "object": "Mapping[str, Any] | str",
}
# Applied in order, these turn asynchronous source into synchronous source.
_TO_SYNC = [
    (r"retinue_client\._async\.", "retinue_client._generated.sync."),
    (r"_generated\.async_resources", "_generated.sync.resources"),
    (r"from asyncio import", "from time import"),
    (r"\bAsyncPaginator\b", "Page"),
    (r"Awaitable\[(\w+)\]", r"\1"),
    (r"\bAsync(?=[A-Z])|\b(async|await) |\ba(?=(close|closing|read)\b)|(?<=run)_async|Awaitable, ", ""),
]
_RESOURCES_HEADER = '''"""A class for each resource of the API, with a method for each operation."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import Any, Literal, Unpack

from retinue_client._async.transport import AsyncTransport
from retinue_client._generated import models, params
from retinue_client._requests import Call, encode_segment
from retinue_client.paging import AsyncPaginator


class _Resource:
    def __init__(self, transport: AsyncTransport) -> None:
        self._transport = transport
'''


def generate(document: Schema) -> dict[Path, str]:
    schemas, resources = document["components"]["schemas"], _render_resources(document)
    requests = _loosen({name: one for name, one in schemas.items() if name.endswith("Request")}, is_request=True)
    responses = _loosen(
        {name: one for name, one in schemas.items() if not re.fullmatch(r"\w+Request|Paginated\w+", name)}
    )
    from_document = {
        "__init__.py": "",
        "models.py": _generate_types(responses, _MODEL_OPTIONS),
        "params.py": _generate_types(requests, _PARAMS_OPTIONS),
        "async_resources.py": resources,
        "sync/__init__.py": "",
        "sync/resources.py": _as_sync(resources),
    }
    files = {OUTPUT / name: _finish(text, "docs/openapi.json") for name, text in from_document.items()}
    for source in sorted((PACKAGE / "_async").glob("[!_]*.py")):
        files[OUTPUT / "sync" / source.name] = _finish(_as_sync(source.read_text()), f"_async/{source.name}")
    return files


def _loosen(value: Any, *, is_request: bool = False) -> Any:
    """Remove the constraints, and let a request give dollars as text, a Decimal or a number."""
    if not isinstance(value, dict):
        return [_loosen(one, is_request=is_request) for one in value] if isinstance(value, list) else value
    if is_request and value.get("format") == "decimal":
        forms = [{"type": "string", "format": "decimal"}, {"type": "number"}, {"type": value["type"]}]
        return {"anyOf": forms, "description": value.get("description")}
    dropped = (*_CONSTRAINTS, *(() if value.get("format") == "date-time" else ("format",)))
    # Under `properties`, these words are the names of fields, and their values are schemas.
    return {
        key: _loosen(one, is_request=is_request)
        for key, one in value.items()
        if key not in dropped or isinstance(one, dict)
    }


def _generate_types(schemas: Schema, options: str) -> str:
    document = {"openapi": "3.1.0", "info": {"title": "", "version": ""}, "components": {"schemas": schemas}}
    text = _run_module("datamodel_code_generator", *f"{_COMMON_OPTIONS} {options}".split(), stdin=json.dumps(document))
    return re.sub(r"\A(#.*\n)+", "", text)


def _render_resources(document: Schema) -> str:
    lines, grouped = [_RESOURCES_HEADER], group_operations(document)
    for resource, operations in grouped.items():
        lines.append(f"class Async{as_class_name(resource)}Resource(_Resource):")
        lines += [textwrap.indent("\n".join(_render_method(one)), "    ") for one in operations]
    lines += ["class AsyncResources:", "    def _add_resources(self, transport: AsyncTransport) -> None:"]
    lines.append("        self._transport = transport")
    lines += [f"        self.{name} = Async{as_class_name(name)}Resource(transport)" for name in grouped]
    return "\n".join(lines)


def _render_method(operation: Operation) -> Iterator[str]:
    result, call = f"models.{operation.result}", _render_call(operation)
    after = "after" if operation.follows_one_run else "None"
    annotation, statement = {
        "object": (result, f"return await self._transport.fetch({result}, {call})"),
        "page": (f"AsyncPaginator[{result}]", f"return self._transport.page({result}, {call})"),
        "bytes": ("bytes", f"return (await self._transport.send({call})).content"),
        "nothing": ("None", f"await self._transport.send({call})"),
        "stream": (
            "AsyncIterator[dict[str, Any]]",
            f"async for event in self._transport.follow({call}, {after}):\n        if event:\n            yield event",
        ),
    }[operation.returns]
    keyword = "def" if operation.returns == "page" else "async def"
    yield f"{keyword} {operation.name}({', '.join(_list_parameters(operation))}) -> {annotation}:"
    notes = "".join(f"\n- `{one['name']}`: {one['description']}" for one in operation.query if "description" in one)
    docstring = f"{operation.description}\n{notes}".strip().replace("\\", "\\\\")
    yield textwrap.indent(f'"""{docstring}\n"""', "    ")
    yield f"    {statement}\n"


def _list_parameters(operation: Operation) -> list[str]:
    positional = ["self", *(f"{name}: str" for name in operation.path_parameters)]
    named = [
        f"{one['name']}: {_render_query_type(one)}{'' if one.get('required') else ' | None = None'}"
        for one in operation.query
    ]
    if operation.takes_bytes:
        positional.append("content: bytes | str")
        named.append("headers: Mapping[str, str] | None = None")
    named += ["idempotency_key: str | None = None"] if operation.method == "POST" else []
    named += ["after: int = 0"] if operation.follows_one_run else []
    # A body may have a field with the name of a path parameter, such as `agent`.
    positional += ["/"] if operation.body and operation.path_parameters else []
    body = [f"**body: Unpack[params.{operation.body}]"] if operation.body else []
    return [*positional, *(["*"] if named else []), *named, *body]


def _render_query_type(parameter: Schema) -> str:
    kind = get_query_kind(parameter)
    return f"Literal{kind}" if isinstance(kind, list) else _QUERY_TYPES[kind]


def _render_call(operation: Operation) -> str:
    path = re.sub(r"\{(\w+)\}", r"{encode_segment(\1)}", operation.path).replace("(path)", "(path, safe='/')")
    query = ", ".join(f'"{one["name"]}": {one["name"]}' for one in operation.query)
    options = {
        f"query={{{query}}}": query,
        "body=body": operation.body,
        "content=content, headers=headers": operation.takes_bytes,
        "idempotency_key=idempotency_key": operation.method == "POST",
        "needs_key=False": not operation.needs_key,
        "has_secret=True": operation.has_secret,
    }
    given = [option for option, applies in options.items() if applies]
    literal = f'{"f" if operation.path_parameters else ""}"{path}"'
    return f"Call({', '.join([repr(operation.method), literal, *given])})"


def _as_sync(text: str) -> str:
    for pattern, replacement in _TO_SYNC:
        text = re.sub(pattern, replacement, text)
    return text


def _finish(text: str, source: str) -> str:
    options = ("--quiet", f"--stdin-filename={OUTPUT / 'module.py'}", "-")
    text = _run_module("ruff", "check", "--fix-only", *options, stdin=f"# {NOTICE.format(source)}\n{text}")
    return _run_module("ruff", "format", *options, stdin=text)


def _run_module(module: str, *arguments: str, stdin: str) -> str:
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, cwd=ROOT, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
