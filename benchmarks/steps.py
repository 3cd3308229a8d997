"""Whether a step's CPU grows with a run's length, its tools or the stored data: `python -m benchmarks.steps`."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import click

from benchmarks.client import Client
from benchmarks.cluster import Cluster, family_of
from benchmarks.growth import filled_installation
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

ROUNDS = 5

Cost = tuple[float, float]  # The milliseconds of CPU for each step: Retinue's, and PostgreSQL's.


class Counter(FakeModel):
    """Calls `step_0` as many times as the run's input says."""

    def __init__(self) -> None:
        super().__init__(self._next_call)

    def _next_call(self, body: dict[str, Any]) -> Answer:
        done = len(body["messages"]) // 2
        if done < int(body["messages"][0]["content"][0]["text"]):
            return Answer([calls("step_0", number=done)])
        return Answer([calls("finish", outcome="success", output="Counted.")])


class System(LoopbackServer):
    def answer(self, request: Request) -> Response:
        return json_response({"ok": True})


@dataclass(frozen=True)
class Case:
    cluster: Cluster
    admin: Client
    agent: str
    steps: int

    def measure(self) -> Cost:
        return measure_cpu(self.cluster, self._run, self.steps)

    def _run(self) -> None:
        run = self.admin.post("/runs", agent=self.agent, input=str(self.steps))
        while run["status"] in ("queued", "running"):
            run = self.admin.send("GET", f"/runs/{run['id']}", params={"wait": 20}).json()
        if (run["status"], run["usage"]["steps"]) != ("completed", self.steps + 1):
            raise click.ClickException(f"The run is {run['status']} after {run['usage']['steps']} steps.")


def measure_cpu(cluster: Cluster, work: Callable[[], None], steps: int) -> Cost:
    before = read_cpu(cluster)
    work()
    ours, postgres = (now - then for now, then in zip(read_cpu(cluster), before, strict=True))
    return 1000 * ours / steps, 1000 * postgres / steps


def read_cpu(cluster: Cluster) -> list[float]:
    ours = [cluster.process(name) for name in ("api", "worker", "sweeper")]
    # Each process's figure includes its children that have ended, such as closed connections.
    postgres = family_of(cluster.named("PostgreSQL")[0])
    return [sum(sum(process.cpu_times()[:4]) for process in group) for group in (ours, postgres)]


def print_medians(rounds: Sequence[Mapping[str, Cost]]) -> None:
    """Print each case's cost, and its ratio to the first case of the same round."""
    first = next(iter(rounds[0]))
    for name in rounds[0]:
        figures = []
        for index, who in enumerate(("Retinue", "PostgreSQL")):
            cost = statistics.median(one[name][index] for one in rounds)
            ratio = statistics.median(one[name][index] / one[first][index] for one in rounds)
            figures.append(f"{who} {cost:5.1f} ms, {ratio:.2f} times")
        click.echo(f"{name:32}{'    '.join(figures)}")


@click.command(help=__doc__)
def main() -> None:
    with _installation(tenants=100) as small, _installation(tenants=1000) as large:
        cases = {
            "100 steps": Case(*small, "few", 100),
            "1,000 steps": Case(*small, "few", 1000),
            "500 granted tools": Case(*small, "many", 100),
            "Ten times the data": Case(*large, "few", 100),
        }
        rounds = [{name: case.measure() for name, case in cases.items()} for _ in range(ROUNDS + 1)][1:]
    print_medians(rounds)


@contextmanager
def _installation(tenants: int) -> Iterator[tuple[Cluster, Client]]:
    with Counter() as model, System() as system, filled_installation(tenants) as (cluster, office):
        admin, names = office.admin, [f"step_{number}" for number in range(500)]
        admin.post("/credentials", name="counter", value=model.key)
        admin.post("/model-providers", name="counter", credential="counter", base_url=model.url)
        for name in names:
            admin.post(
                "/tools",
                name=name,
                description="Takes one step.",
                input_schema={"type": "object", "properties": {"number": {"type": "integer"}}},
                http={"method": "POST", "url": system.url},
                risk="low",
                side_effects={"access": "write", "reversible": True, "idempotent": True},
            )
        terms = {
            "instructions": "Count.",
            "provider": "counter",
            "limits": {"max_steps": 2000, "max_cost_usd": "10000"},
        }
        for agent, tools in (("few", names[:1]), ("many", names)):
            admin.post("/agents", name=agent, tools=tools, **terms)
        yield cluster, admin


if __name__ == "__main__":
    main()
