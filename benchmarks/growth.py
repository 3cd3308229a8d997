"""The busiest pages on two installations, one with ten times the data: `python -m benchmarks.growth`."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager

import click
import httpx2

from benchmarks.browser import seconds_for, signed_in
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.copies import copy_run, copy_tenant
from benchmarks.office import Bank, Clerk, Office, ended_run, open_office, waiting_run

PAGES = (
    *(f"/console/{page}" for page in ("inbox", "runs", "audit")),
    *(
        f"/v1/{page}"
        for page in ("inbox", "runs", "runs?status=failed", "audit-events", "audit-events?type=run.failed")
    ),
)
REPEATS = 21


@click.command(help=__doc__)
@click.option("--tenants", type=click.IntRange(1000, 10_000), default=1000, show_default=True)
def main(tenants: int) -> None:
    with _installation(tenants // 10) as small, _installation(tenants) as large:
        for page in PAGES:
            pairs = [[seconds_for(browser, url + page) for browser, url in (small, large)] for _ in range(REPEATS)]
            less, more = map(statistics.median, zip(*pairs, strict=True))
            click.echo(f"{page:36}{less * 1000:6.0f} ms{more * 1000:6.0f} ms{more / less:7.2f} times")


@contextmanager
def _installation(tenants: int) -> Iterator[tuple[httpx2.Client, str]]:
    with filled_installation(tenants) as (_, office):
        browser = signed_in(office.admin)
        browser.headers["Authorization"] = f"Bearer {office.admin.key}"
        yield browser, office.admin.url


@contextmanager
def filled_installation(tenants: int) -> Iterator[tuple[Cluster, Office]]:
    """The office grows too: it has about a tenth of all the data."""
    with Bank(1) as bank, Clerk(1) as model, running_cluster(workers=1, log=None) as cluster:
        office, other = (open_office(cluster.operator, bank, model, slug) for slug in ("office", "other"))
        for one, ended, waiting in ((other, 30, 3), (office, 3 * tenants, tenants)):
            copy_run(cluster, ended_run(one), ended - 1, with_events=True)
            copy_run(cluster, waiting_run(one), waiting - 1, with_events=True)
        copy_tenant(cluster, other.admin.send("GET", "/tenant").json()["id"], tenants - 2)
        with cluster.database() as database:
            tables = ("platform_tenant", "runs_run", "audit_event")
            counts = [database.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0] for table in tables]
            database.execute("CHECKPOINT")
        click.echo("{:,} tenants, {:,} runs, {:,} events".format(*counts))
        yield cluster, office


if __name__ == "__main__":
    main()
