"""Whether a search slows down with ten times the events, and what indexing costs: `python -m benchmarks.search`."""

import random
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import psycopg

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.copies import ITEMS_OF_A_RUN, copy_indexed_run
from benchmarks.office import Bank, Clerk, ended_run, open_office
from benchmarks.steps import Case, Counter, read_cpu
from retinue.core.ids import strip_prefix
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

ROUTES = ("/runs", "/tool-calls", "/approvals", "/audit-events")
# Each query, and whether it should find something. Half of the runs are about a kettle, and half about a toaster.
QUERIES = {
    "A rare identifier": ("T-90210", True),
    "A common word": ("kettle", True),
    "A common phrase": ("kettle leaks", True),
    "A common word and a rare one": ("kettle 90210", True),
    "No match": ("zeppelin", False),
    "Two common words, never together": ("kettle toaster", False),
}
REPEATS = 21
STEPS, ROUNDS = 100, 5

_STEP_REPORT = "{:2} lines. A step: Retinue {:.1f} ms, PostgreSQL {:.1f} ms. Indexing: {:.1f} ms, {:.1f} ms, {:.1f} KB"
_QUEUE_EVENTS = """
    DO $$ BEGIN FOR step IN 1..5000 LOOP
        INSERT INTO audit_unindexed (tenant_id, event_id)
        SELECT '00000000-0000-0000-0000-000000000000', uuidv7() FROM generate_series(1, 4);
    END LOOP; END $$
"""


class System(LoopbackServer):
    """Answers with an order of this many lines. Ten lines make about 1 KB, and no two orders share an identifier."""

    def __init__(self) -> None:
        self.lines, self._random = 0, random.Random(1)

    def answer(self, request: Request) -> Response:
        return json_response({"ok": True, "lines": [self._make_line() for _ in range(self.lines)]})

    def _make_line(self) -> dict[str, Any]:
        name = " ".join("".join(self._random.choices("aeiklmnorst", k=6)) for _ in range(5))
        return {
            "sku": f"S-{self._random.randrange(10**7)}",
            "name": name,
            "cents": self._random.randrange(10**4),
            "status": "shipped",
        }


@click.command(help=__doc__)
@click.argument("part", type=click.Choice(["queries", "steps"]))
@click.option("--events", type=click.IntRange(10_000), default=1_000_000, show_default=True)
def main(part: str, events: int) -> None:
    if part == "queries":
        with _filled_installation(events // 10) as small, _filled_installation(events) as large:
            _compare(small, large)
    else:
        _measure_steps()


def _compare(small: Client, large: Client) -> None:
    for name, (query, is_found) in QUERIES.items():
        for route in ROUTES:
            pairs = [[_time_search(one, route, query, is_found) for one in (small, large)] for _ in range(REPEATS)]
            less, more = map(statistics.median, zip(*pairs, strict=True))
            click.echo(f"{name:34}{route:15}{less * 1000:6.0f} ms{more * 1000:6.0f} ms{more / less:7.2f} times")


def _time_search(admin: Client, route: str, query: str, is_found: bool) -> float:
    began = time.monotonic()
    response = admin.send("GET", route, params={"q": query})
    seconds = time.monotonic() - began
    if bool(response.raise_for_status().json()["data"]) != is_found:
        raise click.ClickException(f"{route}?q={query} gave the wrong result.")
    return seconds


@contextmanager
def _filled_installation(events: int) -> Iterator[Client]:
    """One tenant has all the events. Its runs are copies of real ones, each with a ticket number and ids of its own."""
    with Bank(1) as bank, Clerk(1) as model, running_cluster(workers=1, log=None) as cluster:
        office = open_office(cluster.operator, bank, model)
        requests = ["My kettle leaks, see T-{}", "My toaster smokes, see T-{}"]
        originals = [ended_run(office, request.format(number)) for number, request in enumerate(requests, 501)]
        twins = [ended_run(office, request.format(number)) for number, request in enumerate(requests, 90210)]
        cluster.wait_for(lambda: not _count(cluster, "audit_unindexed"), "the index")
        per_run = len(office.admin.list(f"/runs/{originals[0]}/events"))
        for original, twin in zip(originals, twins, strict=True):
            own = _list_digests(cluster, original) - _list_digests(cluster, twin)
            copy_indexed_run(cluster, original, events // per_run // 2, own_digests=own)
        with cluster.database() as database:
            database.execute("CHECKPOINT")
            size = _measure_index(database)
        counts = [_count(cluster, table) for table in ("runs_run", "audit_event", "search_term")]
        click.echo("{:,} runs, {:,} events, {:,} terms in {:,.0f} MB".format(*counts, size / 1e6))
        yield office.admin


def _measure_steps() -> None:
    with Counter() as model, System() as system, running_cluster(workers=1, log=None) as cluster:
        terms = {"name": "Office", "slug": "office", "admin_email": "admin@example.com"}
        tenant = cluster.operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])
        admin = Client(cluster.operator.url, tenant["admin_key"])
        admin.post("/credentials", name="model", value=model.key)
        admin.post("/model-providers", name="model", credential="model", base_url=model.url)
        tool = {"name": "step_0", "description": "Takes one step.", "risk": "low", "side_effects": {"access": "read"}}
        schema = {"type": "object", "properties": {"number": {"type": "integer"}}}
        admin.post("/tools", **tool, input_schema=schema, http={"method": "POST", "url": system.url})
        limits = {"max_steps": 2000, "max_cost_usd": "10000"}
        admin.post("/agents", name="few", instructions="Count.", tools=["step_0"], limits=limits)
        with cluster.database() as database:
            for system.lines in (0, 10):
                case = Case(cluster, admin, "few", STEPS)
                rounds = [_run_then_index(case, database, tenant["id"]) for _ in range(ROUNDS + 1)][1:]
                figures = map(statistics.median, zip(*rounds, strict=True))
                click.echo(_STEP_REPORT.format(system.lines, *figures))
            with database.transaction(force_rollback=True):
                began = time.monotonic()
                database.execute(_QUEUE_EVENTS)
                click.echo(f"Queueing a step's four events: {(time.monotonic() - began) / 5:.3f} ms")


def _run_then_index(case: Case, database: psycopg.Connection[Any], tenant_id: str) -> list[float]:
    """Return the cost of a step while the index is locked, and then the cost of indexing that step."""

    def wait_until_empty(queue: str) -> None:
        while database.execute(f"SELECT FROM {queue} LIMIT 1").rowcount:
            case.cluster.wait(0.1)

    with database.transaction():
        database.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"search index of {tenant_id}"])
        step = case.measure()
        wait_until_empty("audit_unsealed")
        size, before = _measure_index(database), read_cpu(case.cluster)
    wait_until_empty("audit_unindexed")
    indexing = [1000 * (now - then) / STEPS for now, then in zip(read_cpu(case.cluster), before, strict=True)]
    return [*step, *indexing, (_measure_index(database) - size) / STEPS / 1000]


def _list_digests(cluster: Cluster, run_id: str) -> set[int]:
    with cluster.database() as database:
        query = f"SELECT digest FROM search_term WHERE item = ANY({ITEMS_OF_A_RUN})"
        return {digest for (digest,) in database.execute(query, [strip_prefix(run_id)])}


def _count(cluster: Cluster, table: str) -> int:
    with cluster.database() as database:
        return int(database.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])


def _measure_index(database: psycopg.Connection[Any]) -> int:
    return int(database.execute("SELECT pg_total_relation_size('search_term')").fetchall()[0][0])


if __name__ == "__main__":
    main()
