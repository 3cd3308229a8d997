"""A live run's time beside its own tenant's batch of 5,000 runs: `python -m benchmarks.batches`."""

import statistics
import time
from dataclasses import dataclass
from typing import Any

import click

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.neighbours import MODEL_SECONDS, STEPS, QuickBank
from benchmarks.office import open_office
from retinue.demo.fake_model import Answer, FakeModel, calls

ITEMS = 5000


@dataclass(frozen=True)
class Case:
    name: str
    model_seconds: float
    runs: int
    pause_seconds: float = 0


_LULL = 13  # Ten seconds after the last live run, a batch is at full speed again.
CASES = [
    Case("One live run after another", MODEL_SECONDS, 30),
    Case("The same, with a model that answers at once", 0, 100),
    Case("The first live run after a lull", MODEL_SECONDS, 6, _LULL),
    Case("The same, with a model that answers at once", 0, 20, _LULL),
]


@click.command(help=__doc__)
def main() -> None:
    with QuickBank(1) as bank, FakeModel(look_up) as model, running_cluster(workers=1, log=None) as cluster:
        admin = open_office(cluster.operator, bank, model, "office").admin
        time_runs(cluster, admin, Case("Warming up", 0, 10), 10)
        for case in CASES:
            before, began = time_runs(cluster, admin, case, case.runs // 2), time.monotonic()
            batch = admin.post("/batches", agent="clerk", items=[{"input": "0"}] * ITEMS)
            path, accepted_in = f"/batches/{batch['id']}", time.monotonic() - began
            cluster.wait(5)
            done, began = _count_completed(admin, path), time.monotonic()
            beside = time_runs(cluster, admin, case, case.runs)
            rate = (_count_completed(admin, path) - done) / (time.monotonic() - began)
            admin.post(f"{path}/cancel")  # Refused if the batch ended before the live runs did.
            cluster.wait(5)
            # A machine's speed drifts, so the runs are held against those just before and after the batch.
            alone = statistics.median(before + time_runs(cluster, admin, case, case.runs // 2))
            median = statistics.median(beside)
            click.echo(
                f"{case.name}: {median:.3f} s against {alone:.3f} s alone, or {median / alone:.2f} times. The longest "
                f"took {max(beside):.3f} s. The batch was accepted in {accepted_in:.1f} s, and completed {rate:.1f} "
                "runs a second."
            )
        path = f"/batches/{admin.post('/batches', agent='clerk', items=[{'input': '0'}] * ITEMS)['id']}"
        cluster.wait(_LULL)
        done, began = _count_completed(admin, path), time.monotonic()
        cluster.wait(20)
        rate = (_count_completed(admin, path) - done) / (time.monotonic() - began)
        click.echo(f"With no live runs, a batch completed {rate:.1f} runs a second.")


def look_up(body: dict[str, Any]) -> Answer:
    time.sleep(float(body["messages"][0]["content"][0]["text"]))  # A run's input is the model's time for each step.
    is_done = sum(message["role"] == "assistant" for message in body["messages"]) >= STEPS
    return Answer([calls("finish", outcome="success", output="Done.") if is_done else calls("look_up")])


def time_runs(cluster: Cluster, admin: Client, case: Case, count: int) -> list[float]:
    seconds = []
    for _ in range(count):
        cluster.wait(case.pause_seconds)
        began, run = time.monotonic(), admin.post("/runs", agent="clerk", input=str(case.model_seconds))
        if (status := admin.send("GET", f"/runs/{run['id']}", params={"wait": 25}).json()["status"]) != "completed":
            raise click.ClickException(f"A live run is {status}.")
        seconds.append(time.monotonic() - began)
    return seconds


def _count_completed(admin: Client, path: str) -> int:
    return int(admin.send("GET", path).json()["counts"]["completed"])


if __name__ == "__main__":
    main()
