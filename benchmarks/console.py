"""The time and queries of each page of the console, with little data and with much: `python -m benchmarks.console`."""

import statistics
import subprocess
import sys

import click

from benchmarks.browser import seconds_for, signed_in
from benchmarks.cluster import running_cluster
from benchmarks.copies import copy_run
from benchmarks.office import Bank, Clerk, ended_run, open_office, waiting_run

PAGES = ("inbox", "runs", "runs?status=completed", "runs/{run}", "audit", "overview", "insights", "agents", "access")
REPEATS = 9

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
        ended, waiting = ended_run(office), waiting_run(office)
        browser, sizes = signed_in(office.admin), [(approvals // 100, runs // 100), (approvals, runs)]
        timings, before = [], (1, 2)
        for size in sizes:
            copy_run(cluster, waiting, size[0] - before[0])
            copy_run(cluster, ended, size[1] - before[1] - (size[0] - before[0]))
            before = size
            pages = [page.format(run=ended) for page in PAGES]
            seconds = [statistics.median(seconds_for(browser, page) for _ in range(REPEATS)) for page in pages]
            command = [sys.executable, "-P", "-c", _COUNT, browser.cookies["retinue_session"], *pages]
            counts = subprocess.check_output(command, env=cluster.named("api")[0].options["env"], text=True).split()
            timings.append(list(zip(seconds, counts, strict=True)))
        click.echo(f"{'Approvals, runs':24}" + "".join(f"{f'{one:,}, {other:,}':>22}" for one, other in sizes))
        for page, *both in zip(PAGES, *timings, strict=True):
            cells = "".join(f"{seconds * 1000:7.0f} ms, {count:>2} queries" for seconds, count in both)
            click.echo(f"{page:24}{cells}{both[1][0] / both[0][0]:8.1f} times")


if __name__ == "__main__":
    main()
