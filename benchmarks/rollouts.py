"""A rollout's time for ten times the tenants, and a live run's time beside it: `python -m benchmarks.rollouts`."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click

from benchmarks.batches import CASES, look_up, time_runs
from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.neighbours import QuickBank
from benchmarks.office import open_office
from retinue.demo.fake_model import FakeModel

# Each version changes a tool, the agent and the policy.
MANIFEST = """
tools:
  - name: look_up_order
    description: Shows an order.
    example: {order: A-17}
    http: {method: GET, url: "${{ shop_url }}/orders/{order}", auth: {credential: shop}}
    risk: low
    side_effects: {access: read}
  - name: issue_refund
    description: Refunds an order, in version VERSION.
    example: {order: A-17, cents: 100}
    http: {method: POST, url: "${{ shop_url }}/orders/{order}/refunds", auth: {credential: shop}}
    risk: medium
    side_effects: {access: write}
agents:
  - {name: support, instructions: Help in the manner of version VERSION., tools: [look_up_order, issue_refund]}
policies:
  - {name: large refunds, tool: issue_refund, when: args.cents > VERSION000, gate: review}
"""


@click.command(help=__doc__)
@click.option("--tenants", default=1000, help="How many tenants the larger template has. The smaller has a tenth.")
def main(tenants: int) -> None:
    with QuickBank(1) as bank, FakeModel(look_up) as model, running_cluster(workers=1, log=None) as cluster:
        operator, few = cluster.operator, tenants // 10
        _add_template(cluster, "small", few)
        # The smaller rollout comes first, so that a cost that grows with the installation would show.
        small = statistics.median(_time_rollout(cluster, "small", version) for version in (2, 3, 4))
        _add_template(cluster, "large", tenants)
        large = _time_rollout(cluster, "large", version=2)
        click.echo(f"{few} tenants took {small:.1f} s, and {tenants} took {large:.1f} s, or {large / small:.1f} times.")

        admin = open_office(operator, bank, model, "office").admin
        time_runs(cluster, admin, CASES[1], 10)
        for version, case in enumerate(CASES[:2], 3):
            before = time_runs(cluster, admin, case, case.runs // 2)
            path, began = _start_rollout(operator, "large", version), time.monotonic()
            cluster.wait(1)
            beside = time_runs(cluster, admin, case, case.runs)
            rollout = operator.send("GET", path).json()
            rate = rollout["counts"]["upgraded"] / (time.monotonic() - began)
            if rollout["status"] != "running":
                click.echo("The rollout ended before the live runs did, so the next ratio is too low.")
            operator.post(f"{path}/take-back")
            _wait_for_end(cluster, path)
            # A machine's speed drifts, so the runs are held against those just before and after the rollout.
            alone = statistics.median(before + time_runs(cluster, admin, case, case.runs // 2))
            median = statistics.median(beside)
            click.echo(
                f"{case.name}: {median:.3f} s against {alone:.3f} s alone, or {median / alone:.2f} times. The longest "
                f"took {max(beside):.3f} s. The rollout upgraded {rate:.1f} tenants a second."
            )


def _add_template(cluster: Cluster, name: str, count: int) -> None:
    """Create a template and its tenants. Every fifth tenant has a restriction of its own."""
    operator = cluster.operator
    operator.post("/templates", name=name, manifest=MANIFEST.replace("VERSION", "1"))

    def add_tenant(number: int) -> None:
        slug = f"{name}-{number}"
        own = {"variables": {"shop_url": f"https://{slug}.example"}, "credentials": {"shop": f"key-of-{slug}"}}
        tenant = operator.post("/tenants", name=slug, slug=slug, admin_email="a@example.com", template=name, **own)
        if number % 5 == 0:
            admin = Client(operator.url, tenant["admin_key"])
            admin.send("PATCH", "/agents/support", json={"autonomy": "supervised"}).raise_for_status()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(add_tenant, range(count)))
    cluster.wait(3)  # The sweeper seals and indexes the new tenants' events.


def _start_rollout(operator: Client, name: str, version: int) -> str:
    manifest = MANIFEST.replace("VERSION", str(version))
    operator.send("PATCH", f"/templates/{name}", json={"manifest": manifest}).raise_for_status()
    return f"/template-rollouts/{operator.post(f'/templates/{name}/rollouts', percent=100)['id']}"


def _time_rollout(cluster: Cluster, name: str, version: int) -> float:
    path, began = _start_rollout(cluster.operator, name, version), time.monotonic()
    counts = _wait_for_end(cluster, path)["counts"]
    if counts["upgraded"] != counts["total"]:
        raise click.ClickException(f"Some tenants were not upgraded: {counts}")
    return time.monotonic() - began


def _wait_for_end(cluster: Cluster, path: str) -> Any:
    while not (rollout := cluster.operator.send("GET", path).json())["ended_at"]:
        cluster.wait(0.25)
    return rollout


if __name__ == "__main__":
    main()
