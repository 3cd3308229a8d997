"""Generates the TypeScript client's types with openapi-typescript, and its methods."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from clientgen import NOTICE, ROOT
from clientgen.operations import Operation, Schema, as_class_name, get_query_kind, group_operations

PACKAGE = ROOT / "clients/typescript"
OUTPUT = PACKAGE / "src/generated"
TOOLS = PACKAGE / "node_modules/.bin"

_TYPE_OPTIONS = "--root-types --root-types-no-schema-prefix --root-types-keep-casing --default-non-nullable=false"
_QUERY_TYPES = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "time": "Date | string",
    "object": "Record<string, unknown> | string",
}
_RESOURCES_HEADER = """
import type { Paginator } from "../paging.js";
import { encodeSegment, type RequestOptions, type StreamEvent, type Transport } from "../transport.js";
import type * as models from "./schemas.js";

class Resource {
  constructor(protected readonly transport: Transport) {}
}
"""


def generate(document: Schema) -> dict[Path, str]:
    """Needs `npm install` in the package."""
    schemas = {name: one for name, one in document["components"]["schemas"].items() if not name.startswith("Paginated")}
    reduced = {"openapi": "3.1.0", "info": document["info"], "components": {"schemas": schemas}}
    types = _run_tool("openapi-typescript", *_TYPE_OPTIONS.split(), stdin=json.dumps(reduced))
    resources = _run_tool("biome", "format", "--stdin-file-path=src/resources.ts", stdin=_render_resources(document))
    notice = f"// {NOTICE.format('docs/openapi.json')}\n\n"
    return {
        OUTPUT / "schemas.ts": notice + types.partition("*/")[2].lstrip(),
        OUTPUT / "resources.ts": notice + resources,
    }


def _render_resources(document: Schema) -> str:
    lines, grouped = [_RESOURCES_HEADER], group_operations(document)
    for resource, operations in grouped.items():
        lines.append(f"export class {as_class_name(resource)}Resource extends Resource {{")
        lines += ["\n  ".join(["", *_render_method(one)]) for one in operations]
        lines.append("}\n")
    names = {_as_camel_case(resource): f"{as_class_name(resource)}Resource" for resource in grouped}
    lines += ["export class Resources {", *(f"readonly {name}: {kind};" for name, kind in names.items())]
    lines += ["\nconstructor(transport: Transport) {"]
    lines += [f"this.{name} = new {kind}(transport);" for name, kind in names.items()]
    return "\n".join([*lines, "}", "}"])


def _render_method(operation: Operation) -> Iterator[str]:
    result, method = {
        "object": (f"Promise<models.{operation.result}>", "fetch"),
        "page": (f"Paginator<models.{operation.result}>", "page"),
        "bytes": ("Promise<Response>", "download"),
        "nothing": ("Promise<void>", "fetch"),
        "stream": ("AsyncGenerator<StreamEvent>", "follow"),
    }[operation.returns]
    yield from _render_comment(operation.description)
    yield f"{_as_camel_case(operation.name)}({', '.join(_list_parameters(operation))}): {result} {{"
    names = ", ".join(one["name"] for one in operation.query)
    if names and operation.body:
        yield f"const {{ {names}, ...body }} = params;"
    path = re.sub(r"\{(\w+)\}", r"${encodeSegment(\1)}", operation.path)
    path = path.replace("encodeSegment(path)", 'path.split("/").map(encodeSegment).join("/")')
    fields = {
        f'method: "{operation.method}"': True,
        f"path: `{path}`" if operation.path_parameters else f'path: "{path}"': True,
        f"query: {{ {names} }}, body": names and operation.body,
        "query: params": names and not operation.body,
        "body: params": operation.body and not names,
        "content": operation.takes_bytes,
        "needsKey: false": not operation.needs_key,
        "hasSecret: true": operation.has_secret,
    }
    call = ", ".join(field for field, applies in fields.items() if applies)
    is_endless = operation.returns == "stream" and not operation.follows_one_run
    yield f"return this.transport.{method}({{ {call} }}, {'{ ...options, after: null }' if is_endless else 'options'});"
    yield "}"


def _list_parameters(operation: Operation) -> Iterator[str]:
    yield from (f"{name}: string" for name in operation.path_parameters)
    if operation.takes_bytes:
        yield "content: BodyInit"
    types = [f"models.{operation.body}"] if operation.body else []
    if operation.query:
        types.append("\n".join(["{", *(line for one in operation.query for line in _render_query_field(one)), "}"]))
    if types:
        is_required = operation.needs_body or any(one.get("required") for one in operation.query)
        yield f"params: {' & '.join(types)}{'' if is_required else ' = {}'}"
    yield f"options?: RequestOptions{' & { after?: number }' if operation.follows_one_run else ''}"


def _render_query_field(parameter: Schema) -> Iterator[str]:
    if "description" in parameter:
        yield from _render_comment(parameter["description"])
    kind = get_query_kind(parameter)
    rendered = " | ".join(map(json.dumps, kind)) if isinstance(kind, list) else _QUERY_TYPES[kind]
    yield f"{parameter['name']}{'' if parameter.get('required') else '?'}: {rendered};"


def _render_comment(text: str) -> list[str]:
    lines = text.replace("*/", r"*\/").splitlines()
    return [f"/** {lines[0]} */"] if len(lines) == 1 else ["/**", *(f" * {line}".rstrip() for line in lines), " */"]


def _as_camel_case(name: str) -> str:
    return name[0] + as_class_name(name)[1:]


def _run_tool(name: str, *arguments: str, stdin: str) -> str:
    command = [str(TOOLS / name), *arguments]
    return subprocess.run(
        command, cwd=PACKAGE, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout
