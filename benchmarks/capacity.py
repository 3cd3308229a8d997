"""What waiting costs: `python -m benchmarks.capacity`. Runs wait on a model, then on reviewers, with streams open."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

import click
import psutil

from benchmarks.cluster import Cluster, family_of, running_cluster
from benchmarks.copies import copy_run
from benchmarks.office import Bank, Clerk, Office, open_office, waiting_run
from retinue.demo.fake_model import Answer, FakeModel, calls

WATCH_SECONDS = 30
AUTOVACUUM_SECONDS = 70  # For its one pass over the new rows.
TENANTS = 4


@click.command(help=__doc__)
@click.option("--slow", type=click.IntRange(TENANTS, 500), default=500, show_default=True)
@click.option("--waiting", type=click.IntRange(2, 100_000), default=10_000, show_default=True)
@click.option("--streams", type=click.IntRange(1, 5000), default=1000, show_default=True)
def main(slow: int, waiting: int, streams: int) -> None:
    with Bank(1) as bank, running_cluster(workers=1, log=None) as cluster:
        _runs_on_a_slow_model(cluster, bank, slow)
    with Bank(1) as bank, Clerk(1) as model, running_cluster(workers=1, log=None) as cluster:
        office = open_office(cluster.operator, bank, model)
        _runs_that_wait_for_approval(cluster, office, waiting)
        _open_streams(cluster, office, streams)


def _runs_on_a_slow_model(cluster: Cluster, bank: Bank, count: int) -> None:
    asking, answer = [], threading.Event()

    def slowly(body: dict[str, Any]) -> Answer:
        asking.append(1)
        answer.wait(280)
        return Answer([calls("finish", outcome="success", output="Done.")])

    with FakeModel(slowly) as model, ThreadPoolExecutor(4) as threads:
        admins = [open_office(cluster.operator, bank, model, f"office-{n}").admin for n in range(TENANTS)]
        list(threads.map(lambda n: admins[n % TENANTS].post("/runs", agent="clerk", input="T-1"), range(count)))
        cluster.wait_for(lambda: len(asking) >= count, "Every run", 200)
        cluster.wait(WATCH_SECONDS)
        worker = cluster.process("worker")
        held, connections = worker.memory_info().rss, _connections_to_database(cluster, worker)
        answer.set()
        peak = held
        while sum(len(admin.list("/runs", status="completed")) for admin in admins) < count:
            peak = max(peak, worker.memory_info().rss)
            connections = max(connections, _connections_to_database(cluster, worker))
    click.echo(f"One worker held {count} runs for {WATCH_SECONDS} s in {held / 1e6:.0f} MB. Then all were answered.")
    click.echo(f"  At most {peak / 1e6:.0f} MB and {connections} connections. The model was asked {len(asking)} times.")


def _runs_that_wait_for_approval(cluster: Cluster, office: Office, count: int) -> None:
    run_id = waiting_run(office)
    few = _cpu_shares(cluster)
    copy_run(cluster, run_id, count - 1)
    cluster.wait(AUTOVACUUM_SECONDS)
    many = _cpu_shares(cluster)
    click.echo(f"Share of a core, with 1 and with {count:,} runs that wait for approval:")
    for name in few:
        click.echo(f"  {name:12}{few[name]:7.2%}{many[name]:7.2%}{many[name] / few[name]:7.2f} times")


def _cpu_shares(cluster: Cluster) -> dict[str, float]:
    def used() -> dict[str, float]:
        families = {name: family_of(cluster.named(name)[0]) for name in ("worker", "sweeper", "PostgreSQL")}
        return {name: sum(sum(one.cpu_times()[:4]) for one in family) for name, family in families.items()}

    cluster.wait(5)
    before = used()
    cluster.wait(WATCH_SECONDS)
    return {name: (seconds - before[name]) / WATCH_SECONDS for name, seconds in used().items()}


def _open_streams(cluster: Cluster, office: Office, count: int) -> None:
    run_ids = [run["id"] for run in office.admin.list("/runs")[:count]]
    api, address = cluster.process("api"), urlsplit(office.admin.url)
    headers = f"Host: {address.netloc}\r\nAuthorization: Bearer {office.admin.key}\r\nAccept: text/event-stream"
    with ExitStack() as sockets:
        streams = []
        for number in range(count):
            streams.append(sockets.enter_context(socket.create_connection(("127.0.0.1", address.port or 0), 60)))
            streams[-1].sendall(
                f"GET /v1/runs/{run_ids[number % len(run_ids)]}/events HTTP/1.1\r\n{headers}\r\n\r\n".encode()
            )
            _read_until(streams[-1], b": open")
        usage = cluster.measure_usage(api, WATCH_SECONDS)
        for stream in streams:
            _read_until(stream, b": heartbeat")
        pooled = _connections_to_database(cluster, api)
    click.echo(f"{count:,} streams: at most {usage.most_threads} threads, and {usage.share_of_core:.0%} of a core.")
    click.echo(f"  Of the pool's {pooled} connections, {usage.busy_connections:.2f} were in use on average.")


def _read_until(stream: socket.socket, text: bytes) -> None:
    received = b""
    while text not in received:
        if not (more := stream.recv(65536)):
            raise click.ClickException(f"A stream ended: {received[:200]!r}")
        received += more


def _connections_to_database(cluster: Cluster, process: psutil.Process) -> int:
    port = urlsplit(cluster.superuser_url).port
    return sum(bool(one.raddr) and one.raddr.port == port for one in process.net_connections())


if __name__ == "__main__":
    main()
