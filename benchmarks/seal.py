"""How far the seal lags under load, and what verifying a long export takes: `python -m benchmarks.seal`."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import httpx2

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.office import Bank, open_office
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.server.local.stack import RETINUE

STEPS = 10

# Written by the product's own `record`, which is far quicker than having runs make them.
_FILL = """
import sys
from retinue.server import startup
startup.set_up_django()
from retinue.audit.services import record
from retinue.core.actors import SYSTEM
from retinue.core.scope import tenant_scope
for start in range(0, int(sys.argv[2]), 1000):
    with tenant_scope(sys.argv[1]):
        for number in range(start, min(start + 1000, int(sys.argv[2]))):
            record("benchmark.filled", {"number": number, "text": "Refund 1500 cents on an order. " * 6}, actor=SYSTEM)
"""


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1, 10_000), default=300, show_default=True)
@click.option("--events", type=click.IntRange(1, 10_000_000), default=1_000_000, show_default=True)
def main(runs: int, events: int) -> None:
    with (
        Bank(1) as bank,
        FakeModel(_look_up_and_finish) as model,
        running_cluster(workers=1, log=None) as cluster,
        tempfile.TemporaryDirectory(prefix="retinue-exports-") as folder,
    ):
        admin = open_office(cluster.operator, bank, model).admin
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda _: admin.post("/runs", agent="clerk", input="T-1"), range(runs)))
        while any(
            admin.send("GET", "/runs", params={"status": s, "limit": 1}).json()["data"] for s in ("queued", "running")
        ):
            cluster.wait(1)
        short_count, short = _export(admin, cluster, Path(folder, "short.jsonl"))
        lags = _lags_in(short)
        click.echo(f"From an event to its signed checkpoint, over {len(lags):,} events of {runs} runs started at once:")
        click.echo(f"  median {statistics.median(lags):.2f} s, longest {max(lags):.2f} s")

        tenant_id = admin.send("GET", "/tenant").json()["id"]
        env = cluster.named("api")[0].options["env"]
        subprocess.run([sys.executable, "-P", "-c", _FILL, tenant_id, str(events - short_count)], env=env, check=True)
        exports = [(short_count, short), _export(admin, cluster, Path(folder, "long.jsonl"))]
        peaks = [_verify(count, file) for count, file in exports]
        click.echo(
            f"{exports[1][0] / short_count:.0f} times the events took {peaks[1] / peaks[0]:.2f} times the memory."
        )


def _look_up_and_finish(body: dict[str, Any]) -> Answer:
    is_done = len(body["messages"]) > 2 * STEPS
    return Answer([calls("finish", outcome="success", output="Done.") if is_done else calls("look_up", ticket="T-1")])


def _export(admin: Client, cluster: Cluster, file: Path) -> tuple[int, Path]:
    while (seal := admin.send("GET", "/audit-seal").json())["unsealed_since"]:  # Or the export would do the sealing.
        cluster.wait(1)
    url, headers = f"{admin.url}/v1/audit-events/export", {"Authorization": f"Bearer {admin.key}"}
    began = time.monotonic()
    with httpx2.stream("GET", url, headers=headers, timeout=60, trust_env=False) as response, file.open("wb") as out:
        out.writelines(response.raise_for_status().iter_bytes())
    click.echo(
        f"Exported {seal['events']:,} events, {file.stat().st_size / 1e6:,.0f} MB, in {time.monotonic() - began:.0f} s."
    )
    return seal["events"], file


def _lags_in(export: Path) -> list[float]:
    lags: list[float] = []
    waiting = []
    with export.open(encoding="utf-8") as lines:
        for event in (event for event in map(json.loads, lines) if "trailer" not in event):
            waiting.append(datetime.fromisoformat(event["created_at"]))
            if "checkpoint" in event:
                signed_at = datetime.fromisoformat(event["checkpoint"]["signed_at"])
                lags, waiting = [*lags, *((signed_at - made_at).total_seconds() for made_at in waiting)], []
    return lags


def _verify(count: int, export: Path) -> int:
    """The most memory that the command held. It is read while it runs, since its `ru_maxrss` would start at ours."""
    began, peak = time.monotonic(), 0
    with subprocess.Popen([*RETINUE, "audit", "verify", export], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(found[1]) if (found := re.search(r"VmHWM:\s*(\d+)", status)) else peak
            time.sleep(0.01)
    if process.returncode:
        raise click.ClickException(f"The export of {count:,} events did not verify.")
    click.echo(f"Verified {count:,} events in {time.monotonic() - began:.1f} s, in {peak / 1024:.1f} MiB.")
    return peak


if __name__ == "__main__":
    main()
