"""How long it takes to import, accept and grant a large OpenAPI document, and to refuse one that explodes."""

import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from statistics import median
from typing import Any
from uuid import uuid4

import click
import yaml

from benchmarks.client import Client
from benchmarks.cluster import running_cluster

OPERATIONS = 500
_WORDS = "The amount is in the smallest unit of its currency, and cannot be more than what was paid. " * 2


@click.command(help=__doc__)
@click.option("--against", type=click.Path(exists=True), help="Another checkout, which takes turns with this one.")
@click.option("--rounds", default=5, show_default=True)
def main(against: str | None, rounds: int) -> None:
    document = large_document()
    texts = {
        "JSON": json.dumps(document, indent=1),
        "YAML": yaml.dump(json.loads(json.dumps(document)), Dumper=yaml.CSafeDumper),
    }
    with ExitStack() as stack:
        sides = [{}, *([{"PYTHONPATH": against}] if against else [])]
        clusters = [stack.enter_context(running_cluster(workers=1, log=None, fenced=True, **env)) for env in sides]
        for kind, text in texts.items():
            click.echo(f"{OPERATIONS} operations in {len(text) / 1e6:.1f} MB of {kind}, medians of {rounds} rounds:")
            measured = [[_measure(cluster.operator, text) for cluster in clusters] for _ in range(rounds)]
            for step in measured[0][0]:
                own, *other = (median(one[side][step] for one in measured) for side in range(len(sides)))
                compared = f", against {other[0]:.2f} s: {own / other[0]:.2f}" if other else ""
                click.echo(f"  {step}: {own:.2f} s{compared}")


def _measure(operator: Client, text: str) -> dict[str, float]:
    """Return the seconds of each step, in a new tenant."""
    tenant = operator.post("/tenants", name="Acme", slug=f"t{uuid4().hex}", admin_email="admin@example.com")
    admin, seconds = Client(operator.url, tenant["admin_key"]), {}
    admin.post("/agents", name="clerk", instructions="Help.")
    laughs = "\n".join(["a0: &a0 ha", *(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(30))])
    many = json.dumps({**large_document(), "paths": {f"/{n}": {"get": {}} for n in range(50_000)}})
    for step, path, body, status in [
        ("import", "/tool-sources", {"name": "api", "openapi": {"document": text}}, 201),
        ("sync", "/tool-sources/api/sync", {}, 200),
        ("accept", "/tools/bulk/accept", {"source": "api"}, 200),
        ("grant", "/agents/clerk/grants", {"source": "api"}, 201),
        ("refuse 10^30 values", "/tool-sources", {"name": "bomb", "openapi": {"document": laughs}}, 413),
        ("refuse 50,000 operations", "/tool-sources", {"name": "many", "openapi": {"document": many}}, 413),
    ]:
        seconds[step], response = _timed(partial(admin.send, "POST", path, json=body))
        count = response.json().get({"accept": "accepted", "grant": "granted"}.get(step, "imported"), OPERATIONS)
        if (response.status_code, count) != (status, OPERATIONS):
            raise click.ClickException(f"{step}: {response.text[:1000]}")
    return seconds | {"import and accept": seconds["import"] + seconds["accept"]}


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
