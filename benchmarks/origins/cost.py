"""The CPU that finding origins adds to a step: `python -m benchmarks.origins.cost`."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.steps import Case, measure_cpu, print_medians
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.demo.fake_model_rules import Body, Prefix, RequestValidator
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

# Each agent has its name as its instructions. `plain` sends a name, and `addressed` an email address.
RECIPIENTS = {"plain": "customer {}", "addressed": "c{}@example.com"}


def _make_arguments(agent: str, number: int) -> dict[str, Any]:
    return {"number": number, "to": RECIPIENTS[agent].format(number)}


class _AcceptEverything(RequestValidator):
    def check(self, request: Request) -> tuple[Body, list[Prefix]]:
        return request.json(), []

    def remember(self, *_: Any) -> None:
        pass


class Sender(FakeModel):
    """Sends as many notices as the run's input says. Checking each long request would double the benchmark's time."""

    def __init__(self) -> None:
        super().__init__(self._take_step)
        self.rules = _AcceptEverything()

    def _take_step(self, body: Body) -> Answer:
        done, usage = len(body["messages"]) // 2, {"input_tokens": 100, "output_tokens": 20}
        if done < int(body["messages"][0]["content"][0]["text"]):
            return Answer([calls("send", **_make_arguments(body["system"][0]["text"], done))], usage=usage)
        return Answer([calls("finish", outcome="success", output="Sent.")], usage=usage)


class Mailer(LoopbackServer):
    """Names the next recipient, so that every destination is new, and is trusted through the latest result."""

    def answer(self, request: Request) -> Response:
        return json_response({"next": RECIPIENTS["addressed"].format(request.json()["number"] + 1)})


_steps_option = click.option("--steps", default=100, show_default=True, help="The steps of a short run.")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--against", type=click.Path(exists=True), required=True, help="A checkout from before origins.")
@click.option("--rounds", default=15, show_default=True)
@_steps_option
def plain(against: str, rounds: int, steps: int) -> None:
    """Compare steps that have no destination with the same steps in another checkout."""
    with _installation(PYTHONPATH=against) as other, _installation() as own:
        cases = {"The other checkout": Case(*other, "plain", steps), "This checkout": Case(*own, "plain", steps)}
        _report(cases, rounds)


@main.command()
@click.option("--rounds", default=3, show_default=True)
@_steps_option
def runs(rounds: int, steps: int) -> None:
    """Compare steps with and without a destination, in short runs and in runs that are ten times as long."""
    with _installation() as own:
        cases = {f"{agent}, {n:,} steps": Case(*own, agent, n) for n in (steps, 10 * steps) for agent in RECIPIENTS}
        _report(cases, rounds)


@main.command()
@click.option("--rounds", default=3, show_default=True)
@_steps_option
def session(rounds: int, steps: int) -> None:
    """Compare the first and the last tenth of an outside agent's session, with and without destinations."""
    with _installation() as (cluster, admin):
        for agent in RECIPIENTS:
            _open_session(admin, agent)(range(steps))  # Warms the processes up.
        measured = []
        for _ in range(rounds):
            costs = {}
            for agent in RECIPIENTS:
                send = _open_session(admin, agent)
                for start in range(0, 10 * steps, steps):
                    cost = measure_cpu(cluster, partial(send, range(start, start + steps)), steps)
                    if start in (0, 9 * steps):
                        costs[f"{agent}, calls {start + 1} to {start + steps}"] = cost
            measured.append(costs)
        print_medians(measured)


def _open_session(admin: Client, agent: str) -> Callable[[range], None]:
    outsider = Client(admin.url, admin.post(f"/agents/{agent}/keys", name=secrets.token_hex(4))["secret"])

    def send(numbers: range) -> None:
        for number in numbers:
            call = outsider.post("/gateway/calls", tool="send", arguments=_make_arguments(agent, number))
            if call["status"] != "succeeded":
                raise click.ClickException(f"Call {number + 1} is {call['status']}.")

    return send


def _report(cases: Mapping[str, Case], rounds: int) -> None:
    for case in list(cases.values())[:2]:
        case.measure()  # Warms the processes up.
    print_medians([{name: case.measure() for name, case in cases.items()} for _ in range(rounds)])


@contextmanager
def _installation(**env: str) -> Iterator[tuple[Cluster, Client]]:
    with (
        Sender() as model,
        Mailer() as mailer,
        running_cluster(workers=1, log=None, fenced=True, **env) as cluster,
    ):
        terms = {"name": "Office", "slug": "office", "admin_email": "admin@example.com"}
        tenant = cluster.operator.post("/tenants", **terms, allowed_networks=["127.0.0.1/32"])
        admin = Client(cluster.operator.url, tenant["admin_key"])
        admin.post("/credentials", name="model", value=model.key)
        admin.post("/model-providers", name="model", credential="model", base_url=model.url)
        admin.post(
            "/tools",
            name="send",
            description="Sends one notice.",
            input_schema={"type": "object", "properties": {"number": {"type": "integer"}, "to": {"type": "string"}}},
            http={"method": "POST", "url": mailer.url},
            risk="low",
            side_effects={"access": "write", "reversible": True, "idempotent": True, "repeatable": True},
        )
        limits = {"max_steps": 2000, "max_cost_usd": "10000"}
        for agent in RECIPIENTS:
            admin.post("/agents", name=agent, instructions=agent, tools=["send"], limits=limits)
        yield cluster, admin


if __name__ == "__main__":
    main()
