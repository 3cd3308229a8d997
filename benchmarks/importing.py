"""How long it takes to import, accept and grant a large OpenAPI document, and to refuse one that explodes."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import yaml

from benchmarks.client import Client
from benchmarks.cluster import running_cluster

OPERATIONS = 500
_WORDS = "The amount is in the smallest unit of its currency, and cannot be more than what was paid. " * 2


@click.command(help=__doc__)
def main() -> None:
    document = large_document()
    texts = {
        "JSON": json.dumps(document, indent=1),
        "YAML": yaml.dump(json.loads(json.dumps(document)), Dumper=yaml.CSafeDumper),
    }
    with running_cluster(workers=1, log=None) as cluster:
        for kind, text in texts.items():
            tenant = cluster.operator.post("/tenants", name=kind, slug=kind.lower(), admin_email="admin@example.com")
            _measure(Client(cluster.operator.url, tenant["admin_key"]), kind, text)


def _measure(admin: Client, kind: str, text: str) -> None:
    click.echo(f"{OPERATIONS} operations in {len(text) / 1e6:.1f} MB of {kind}:")
    parsing, _ = _timed(lambda: json.loads(text) if kind == "JSON" else yaml.load(text, yaml.CSafeLoader))
    importing, source = _timed(lambda: admin.post("/tool-sources", name="api", openapi={"document": text}))
    if source["imported"] != OPERATIONS:
        raise click.ClickException(f"Some were skipped: {source['skipped'][0]}")
    click.echo(f"  import {importing:.2f} s, which is {importing / parsing:.0f} times what parsing alone takes")
    admin.post("/agents", name="clerk", instructions="Help.")
    laughs = "\n".join(["a0: &a0 ha", *(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(30))])
    for step, path, body, status in [
        ("sync", "/tool-sources/api/sync", {}, 200),
        ("accept", "/tools/bulk/accept", {"source": "api"}, 200),
        ("grant", "/agents/clerk/grants", {"source": "api"}, 201),
        ("refuse 10^30 values", "/tool-sources", {"name": "bomb", "openapi": {"document": laughs}}, 413),
    ]:
        seconds, response = _timed(partial(admin.send, "POST", path, json=body))
        if response.status_code != status:
            raise click.ClickException(f"{step}: {response.text}")
        click.echo(f"  {step} {seconds:.2f} s, {seconds / importing:.2f} of the import")


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.monotonic()
    outcome = work()
    return time.monotonic() - began, outcome


def large_document() -> dict[str, Any]:
    """Each operation has a body of its own, which refers to three of 50 shared schemas. These refer to each other."""

    def thing(fields: int, parts: list[int]) -> dict[str, Any]:
        own = {f"field_{n}": {"type": "string", "maxLength": 80, "description": _WORDS} for n in range(fields)}
        shared = {f"part_{part}": {"$ref": f"#/components/schemas/Part{part}"} for part in parts}
        return {"type": "object", "required": ["field_0"], "properties": own | shared}

    paths = {
        f"/things{n}/{{id}}": {
            "post": {
                "operationId": f"changeThing{n}",
                "description": _WORDS,
                "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}],
                "requestBody": {
                    "content": {"application/json": {"schema": thing(17, [(n + 7 * k) % 50 for k in range(3)])}}
                },
                "responses": {"200": {"description": "Done."}},
            }
        }
        for n in range(OPERATIONS)
    }
    components = {"schemas": {f"Part{n}": thing(10, [n ^ 1]) for n in range(50)}}
    return {"openapi": "3.1.0", "servers": [{"url": "https://api.example"}], "paths": paths, "components": components}


if __name__ == "__main__":
    main()
