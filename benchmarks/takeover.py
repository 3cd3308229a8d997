"""How long a run stands still after its worker is killed: `python -m benchmarks.takeover`."""

import queue
import random
import signal
import statistics
import threading
import time
from typing import Any

import click

from benchmarks.cluster import family_of, running_cluster, send_signal
from benchmarks.office import Bank, open_office
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.server.settings import DEFAULT_LEASE_SECONDS


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1, 1000), default=10, show_default=True)
def main(kills: int) -> None:
    asked: queue.Queue[tuple[float, threading.Event]] = queue.Queue()

    def answer_when_told(body: Any) -> Answer:
        asked.put((time.monotonic(), may_answer := threading.Event()))
        may_answer.wait(120)
        return Answer([calls("finish", outcome="success", output="Done.")])

    delays, pauses = [], random.Random(1)
    with Bank(1) as bank, FakeModel(answer_when_told) as model, running_cluster(workers=2, log=None) as cluster:
        admin, [worker, standby] = open_office(cluster.operator, bank, model).admin, cluster.named("worker")
        for _ in range(kills):
            send_signal(family_of(standby), signal.SIGSTOP)  # So that the other takes the run.
            run = admin.post("/runs", agent="clerk", input="T-1")
            cluster.wait_for(lambda: not asked.empty(), "A worker", 60)
            send_signal(family_of(standby), signal.SIGCONT)
            _, first = asked.get()
            cluster.wait(pauses.uniform(1, 2))  # Anywhere between two heartbeats.
            send_signal(family_of(worker), signal.SIGKILL)
            killed_at = time.monotonic()
            cluster.supervisor.watch(until=lambda: not asked.empty())
            asked_again_at, second = asked.get()
            delays.append(asked_again_at - killed_at)
            first.set()
            second.set()
            admin.send("GET", f"/runs/{run['id']}", params={"wait": 60})
    click.echo(f"From SIGKILL until another worker has asked the model again, over {kills} kills:")
    for name, seconds in {"median": statistics.median(delays), "longest": max(delays)}.items():
        click.echo(f"  {name:<8}{seconds:5.1f} s, {seconds / DEFAULT_LEASE_SECONDS:.2f} times the lease")


if __name__ == "__main__":
    main()
