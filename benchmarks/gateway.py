"""What the gateway adds to an allowed call, and what waiting calls cost: `python -m benchmarks.gateway [PYTHON]`.

PYTHON is an interpreter that has ContextForge installed. With it, both gateways are measured in turns.
"""

import http.client
import json
import secrets
import socket
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from benchmarks import context_forge
from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from retinue.server.local.processes import Child
from retinue.server.ports import find_free_port

REVISIONS = ("2026-07-28", "2025-11-25")  # What the clients speak to the gateways.
CLIENTS = 16
CALLS_A_ROUND = 300
SECONDS_A_ROUND = 5
WATCH_SECONDS = 20
DIRECT, RETINUE, FORGE = "The upstream alone", "Retinue", "ContextForge"


@dataclass(frozen=True)
class Target:
    url: str
    token: str
    tool: str
    revision: str

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)

    def call(self, connection: http.client.HTTPConnection) -> float:
        """Make one call, check that the upstream's answer came back, and return the seconds that it took."""
        order = secrets.token_hex(8)
        params: dict[str, Any] = {"name": self.tool, "arguments": {"order": order}}
        if self.revision >= "2026":
            meta = {"protocolVersion": self.revision, "clientCapabilities": {}}
            params["_meta"] = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {self.token}", "MCP-Protocol-Version": self.revision}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": self.tool}
        body, url = (
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}),
            urlsplit(self.url),
        )
        began = time.perf_counter()
        connection.request("POST", url.path, body.encode(), headers)
        answer = connection.getresponse().read()
        seconds = time.perf_counter() - began
        if f"Tagged {order}".encode() not in answer:
            raise click.ClickException(f"{self.url} answered: {answer[:500]!r}")
        return seconds


@click.command(help=__doc__)
@click.argument("python", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", type=click.IntRange(1, 50), default=5, show_default=True)
@click.option("--waiting", type=click.IntRange(0, 5000), default=1000, show_default=True)
@click.option("--older-upstream", is_flag=True, help="Make the gateways speak 2025-11-25 to the upstream.")
def main(python: Path | None, rounds: int, waiting: int, older_upstream: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, running_cluster(workers=1, log=None) as cluster:
        upstream = _start_upstream(cluster, older_upstream)
        admin, key = _open_tenant(cluster, upstream)
        gateways = {RETINUE: (f"{admin.url}/mcp", key, "tag")}
        if python:
            gateways[FORGE] = context_forge.start(cluster, python.absolute(), upstream, Path(folder))
        targets = {DIRECT: Target(upstream, "none", "tag", REVISIONS[0])}
        for revision in REVISIONS:
            targets |= {f"{name}, {revision}": Target(*gateway, revision) for name, gateway in gateways.items()}
        _compare(cluster, targets, rounds)
        if waiting:
            _hold_waiting_calls(cluster, Client(admin.url, key), waiting)


def _start_upstream(cluster: Cluster, is_older: bool) -> str:
    def is_listening() -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    port = find_free_port()
    command = [sys.executable, "-m", "benchmarks.upstream", str(port), *["older"] * is_older]
    cluster.supervisor.start(Child("upstream", command, {}))
    cluster.wait_for(is_listening, "The upstream")
    return f"http://127.0.0.1:{port}/mcp"


def _open_tenant(cluster: Cluster, upstream: str) -> tuple[Client, str]:
    terms = {"name": "Shop", "slug": "shop", "admin_email": "admin@example.com", "max_requests_per_minute": 1_000_000}
    tenant = cluster.operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])
    admin = Client(cluster.operator.url, tenant["admin_key"])
    for name, risk in (("tag", "low"), ("refund", "high")):
        admin.post(
            "/tools",
            name=name,
            description="Acts on an order.",
            input_schema={"type": "object", "properties": {"order": {"type": "string"}}},
            mcp={"url": upstream, "tool": "tag"},
            risk=risk,
            side_effects={"access": "write", "reversible": True},
        )
    admin.post("/agents", name="outside", instructions="Runs elsewhere.", tools=["tag", "refund"])
    return admin, admin.post("/agents/outside/keys", name="benchmark")["secret"]


def _compare(cluster: Cluster, targets: dict[str, Target], rounds: int) -> None:
    times, rates = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for target in targets.values():
        _time_calls(target, 100)  # Warm up.
    for _ in range(rounds):
        for name, target in targets.items():
            times[name] += _time_calls(target, CALLS_A_ROUND)
            rates[name].append(_measure_rate(target))
            cluster.wait(2)  # Whatever a gateway does afterwards must not slow down the next.
    quantiles = {name: statistics.quantiles(found, n=100) for name, found in times.items()}
    added = {name: [1000 * (own[i] - quantiles[DIRECT][i]) for i in (49, 98)] for name, own in quantiles.items()}
    rate = {name: statistics.median(found) for name, found in rates.items()}
    click.echo(f"{'':26}{'median':>10}{'99th':>10}{'added median':>15}{'added 99th':>13}{'calls a second':>17}")
    for name, own in quantiles.items():
        figures = f"{1000 * own[49]:7.1f} ms{1000 * own[98]:7.1f} ms{added[name][0]:12.1f} ms{added[name][1]:10.1f} ms"
        click.echo(f"{name:26}{figures}{rate[name]:17.0f}")
    for revision in REVISIONS:
        if (forge := f"{FORGE}, {revision}") in targets:
            retinue = f"{RETINUE}, {revision}"
            median, tail = (ours / theirs for ours, theirs in zip(added[retinue], added[forge], strict=True))
            click.echo(f"{f'Ratio, {revision}':46}{median:15.2f}{tail:13.2f}{rate[retinue] / rate[forge]:17.2f}")


def _time_calls(target: Target, count: int) -> list[float]:
    with closing(target.connect()) as connection:
        return [target.call(connection) for _ in range(count)]


def _measure_rate(target: Target) -> float:
    def keep_calling(_: int) -> int:
        count = 0
        with closing(target.connect()) as connection:
            while time.monotonic() < began + SECONDS_A_ROUND:
                target.call(connection)
                count += 1
        return count

    began = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as threads:
        return sum(threads.map(keep_calling, range(CLIENTS))) / (time.monotonic() - began)


def _hold_waiting_calls(cluster: Cluster, agent: Client, count: int) -> None:
    """Make calls that wait for approval, and keep a request open for each."""
    ids = [agent.post("/gateway/calls", tool="refund", arguments={"order": f"A-{n}"})["id"] for n in range(count)]
    api, address = cluster.process("api"), urlsplit(agent.url)
    threads_before, headers = api.num_threads(), f"Host: {address.netloc}\r\nAuthorization: Bearer {agent.key}"
    with ExitStack() as stack:
        waits = [stack.enter_context(socket.create_connection(("127.0.0.1", address.port or 0), 90)) for _ in ids]
        for call_id, wait in zip(ids, waits, strict=True):
            wait.sendall(f"GET /v1/gateway/calls/{call_id}?wait=45 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        cluster.wait(10)
        usage = cluster.measure_usage(api, WATCH_SECONDS)
        if not all(wait.recv(4096).startswith(b"HTTP/1.1 202") for wait in waits):
            raise click.ClickException("A wait did not end with a 202.")
    click.echo(f"\n{count:,} waiting calls, each with an open request:")
    click.echo(f"  {threads_before} threads before, and at most {usage.most_threads} meanwhile.")
    click.echo(f"  {usage.busy_connections:.2f} connections in use, and {usage.share_of_core:.0%} of a core.")


if __name__ == "__main__":
    main()
