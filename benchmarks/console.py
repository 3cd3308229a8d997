"""The time and queries of each page of the console, with little data and with much: `python -m benchmarks.console`."""

import re
import statistics
import subprocess
import sys
import time
from typing import Any

import click
import httpx2
import psycopg
from psycopg import sql

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.office import Bank, Clerk, open_office
from retinue.core.ids import hex_of
from retinue.core.scope import SETTING, SYSTEM

PAGES = ("inbox", "runs", "runs?status=completed", "runs/{run}", "audit", "overview", "insights", "agents", "access")
REPEATS = 9
PASSWORD = "the benchmark's password"

# The same pages, served in a process that counts their statements.
_COUNT = """
import sys
from retinue.server import startup
startup.set_up_django()
from django.db import connection
from django.test import Client
browser = Client(headers={"Cookie": f"retinue_session={sys.argv[1]}"})
for page in sys.argv[2:]:
    made = []
    with connection.execute_wrapper(lambda execute, *statement: made.append(1) or execute(*statement)):
        assert browser.get(f"/console/{page}").status_code == 200
    print(len(made))
"""


@click.command(help=__doc__)
@click.option("--approvals", type=click.IntRange(100, 1_000_000), default=10_000, show_default=True)
@click.option("--runs", type=click.IntRange(1000, 10_000_000), default=100_000, show_default=True)
def main(approvals: int, runs: int) -> None:
    with Bank(1) as bank, Clerk(1) as model, running_cluster(workers=1, log=None) as cluster:
        office = open_office(cluster.operator, bank, model)
        ended, waiting = (
            _until_it_stops(office.admin, office.admin.post("/runs", agent="clerk", input="T-1")) for _ in "ab"
        )
        office.reviewers[0].post(f"/approvals/{office.admin.list('/approvals', run=ended)[0]['id']}/approve")
        _until_it_stops(office.admin, {"id": ended})
        browser, sizes = _signed_in(office.admin), [(approvals // 100, runs // 100), (approvals, runs)]
        url, timings, before = cluster.named("api")[0].options["env"]["DATABASE_URL"], [], (1, 2)
        for size in sizes:
            with psycopg.connect(url) as database:
                database.execute("SELECT set_config(%s, %s, true)", [SETTING, SYSTEM])
                _copy_run(database, waiting, size[0] - before[0])
                _copy_run(database, ended, size[1] - before[1] - (size[0] - before[0]))
            before = size
            _analyse(cluster)
            pages = [page.format(run=ended) for page in PAGES]
            seconds = [_seconds_for(browser, page) for page in pages]
            command = [sys.executable, "-P", "-c", _COUNT, browser.cookies["retinue_session"], *pages]
            counts = subprocess.check_output(command, env=cluster.named("api")[0].options["env"], text=True).split()
            timings.append(list(zip(seconds, counts, strict=True)))
        click.echo(f"{'Approvals, runs':24}" + "".join(f"{f'{one:,}, {other:,}':>22}" for one, other in sizes))
        for page, *both in zip(PAGES, *timings, strict=True):
            cells = "".join(f"{seconds * 1000:7.0f} ms, {count:>2} queries" for seconds, count in both)
            click.echo(f"{page:24}{cells}{both[1][0] / both[0][0]:8.1f} times")


def _until_it_stops(admin: Client, run: dict[str, Any]) -> str:
    admin.send("GET", f"/runs/{run['id']}", params={"wait": 25})
    return str(run["id"])


def _signed_in(admin: Client) -> httpx2.Client:
    admin.post("/me/password", password=PASSWORD)
    browser = httpx2.Client(base_url=f"{admin.url}/console/", trust_env=False, timeout=120)
    token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', browser.get("sign-in?tenant=office").text)[0]
    typed = {"tenant": "office", "email": "admin@example.com", "password": PASSWORD}
    browser.post("sign-in", data=typed | {"csrfmiddlewaretoken": token})
    return browser


def _copy_run(database: psycopg.Connection[Any], run_id: str, count: int) -> None:
    """A real run's row, calls, approval and spending, spread over 30 days, which is far quicker than running them."""
    series = database.execute("SELECT count(*) FROM runs_run").fetchall()[0][0]
    for table in ("runs_run", "runs_toolcall", "approvals_approval", "runs_spend"):
        names = [column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description or ()]
        values = [_as_copied(name) for name in names]
        query = sql.SQL(
            "INSERT INTO {0} ({1}) SELECT {2} FROM {0}, generate_series(%s::int, %s::int) n WHERE {3} = %s"
        ).format(
            sql.Identifier(table),
            sql.SQL(", ").join(map(sql.Identifier, names)),
            sql.SQL(", ").join(values),
            sql.Identifier("id" if table == "runs_run" else "run_id"),
        )
        database.execute(query, [series + 1, series + count, hex_of(run_id)])


def _as_copied(column: str) -> sql.Composed:
    if column in ("id", "run_id", "tool_call_id", "approval_id", "companion_of_id", "shown_preview_id"):
        template = "('01' || lpad(to_hex(n), 10, '0') || right(md5({0}::text), 20))::uuid"
    elif column in ("created_at", "stopped_at", "ended_at", "settled_at", "closed_at"):
        template = "{0} - mod(n, 30) * interval '1 day'"
    else:
        template = "{0} + n * interval '1 second'" if column == "expires_at" else "{0}"
    return sql.SQL(template).format(sql.Identifier(column))


def _analyse(cluster: Cluster) -> None:
    """As autovacuum soon would."""
    with psycopg.connect(
        cluster.named("api")[0].options["env"]["RETINUE_OWNER_DATABASE_URL"], autocommit=True
    ) as owner:
        owner.execute("VACUUM ANALYZE runs_run, runs_toolcall, approvals_approval, runs_spend")


def _seconds_for(browser: httpx2.Client, page: str) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.monotonic()
        browser.get(page).raise_for_status()
        times.append(time.monotonic() - began)
    return statistics.median(times)


if __name__ == "__main__":
    main()
