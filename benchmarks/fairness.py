"""One tenant's run, behind another's backlog on a full worker: `python -m benchmarks.fairness`."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click

from benchmarks.cluster import running_cluster
from benchmarks.office import Bank, open_office
from retinue.demo.fake_model import Answer, FakeModel, calls

SLOTS = 10
TRIES = 10


class HeldModel(FakeModel):
    """Answers the tenant named quiet at once, and one of the others each time that it is let."""

    def __init__(self) -> None:
        super().__init__(self._answer)
        self.asked: list[tuple[str, float]] = []
        self.may_answer = threading.Semaphore(0)

    def _answer(self, body: dict[str, Any]) -> Answer:
        self.asked.append((name := body["messages"][0]["content"][0]["text"], time.monotonic()))
        if name != "quiet":
            self.may_answer.acquire(timeout=290)
        return Answer([calls("finish", outcome="success", output="Done.")])


@click.command(help=__doc__)
@click.option("--backlog", type=click.IntRange(100, 10_000), default=5000, show_default=True)
def main(backlog: int) -> None:
    with (
        Bank(1) as bank,
        HeldModel() as model,
        running_cluster(workers=1, log=None, RETINUE_WORKER_THREADS=str(SLOTS)) as cluster,
        ThreadPoolExecutor(4) as threads,
    ):
        busy, second, quiet = (
            open_office(cluster.operator, bank, model, name).admin for name in ("busy", "b", "quiet")
        )
        list(threads.map(lambda _: busy.post("/runs", agent="clerk", input="busy"), range(backlog)))
        click.echo(
            f"With {backlog:,} runs, one tenant holds {len(busy.list('/runs', status='running'))} of {SLOTS} slots."
        )
        for _ in range(50):  # It takes a second tenant to fill the worker.
            second.post("/runs", agent="clerk", input="second")
        waits, overtaken = [], 0
        for _ in range(TRIES):
            cluster.wait(2)
            seen, run = len(model.asked), quiet.post("/runs", agent="clerk", input="quiet")
            cluster.wait(1)
            if len(model.asked) > seen:
                raise click.ClickException("The worker was not full.")
            freed_at = time.monotonic()
            model.may_answer.release()
            quiet.send("GET", f"/runs/{run['id']}", params={"wait": 30})
            names = [name for name, _ in model.asked[seen:]]
            overtaken += names.index("quiet")
            waits.append(model.asked[seen + names.index("quiet")][1] - freed_at)
        model.may_answer.release(backlog + 50)
    click.echo(f"From the answer that frees a slot until a third tenant's run asks the model, {TRIES} times:")
    click.echo(
        f"  median {statistics.median(waits):.3f} s, longest {max(waits):.3f} s. Runs that went first: {overtaken}."
    )


if __name__ == "__main__":
    main()
