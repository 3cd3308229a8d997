"""A live run's time beside another tenant's webhooks, evals and imports: `python -m benchmarks.neighbours`."""

import json
import secrets
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import click

from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.importing import large_document
from benchmarks.office import Bank, open_office
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

RUNS = 30
STEPS = 3
MODEL_SECONDS = 0.2


class Silence(LoopbackServer):
    """Answers nothing until it is let."""

    def __init__(self) -> None:
        self.is_asked, self.may_answer = threading.Event(), threading.Event()

    def answer(self, request: Request) -> Response:
        self.is_asked.set()
        self.may_answer.wait()
        return json_response({})


class QuickBank(Bank):
    def answer(self, request: Request) -> Response:
        return json_response({"open": True})


@click.command(help=__doc__)
def main() -> None:
    with QuickBank(1) as bank, FakeModel(_look_up) as model, running_cluster(workers=1, log=None) as cluster:
        live, other = (open_office(cluster.operator, bank, model, name).admin for name in ("live", "other"))
        _time_a_run(live)  # The first loads the SDK.
        loads: dict[str, Callable[[], AbstractContextManager[None]]] = {
            "1,000 webhooks that get no answer": lambda: _webhooks(other),
            "An eval of 2,000 trials": lambda: _trials(cluster, other),
            "Imports of 500 operations, one after another": lambda: _imports(cluster, 1),
            "The same from twelve tenants at once": lambda: _imports(cluster, 12),
        }
        before = _time_runs(live, RUNS // 3)
        for name, load in loads.items():
            with load():
                beside = _time_runs(live, RUNS)
            cluster.wait(3)
            after = _time_runs(live, RUNS // 3)
            # A machine's speed drifts, so each load is held against the runs just before and after it.
            alone, median = statistics.median(before + after), statistics.median(beside)
            click.echo(
                f"{name}: {median:.2f} s against {alone:.2f} s alone, or {median / alone:.2f} times. "
                f"The longest took {max(beside):.2f} s."
            )
            before = after


def _look_up(body: dict[str, Any]) -> Answer:
    time.sleep(MODEL_SECONDS)
    is_done = sum(message["role"] == "assistant" for message in body["messages"]) >= STEPS
    return Answer([calls("finish", outcome="success", output="Done.") if is_done else calls("look_up")])


def _time_runs(admin: Client, count: int) -> list[float]:
    return [_time_a_run(admin) for _ in range(count)]


def _time_a_run(admin: Client) -> float:
    began = time.monotonic()
    run = admin.post("/runs", agent="clerk", input="T-1")
    if (status := admin.send("GET", f"/runs/{run['id']}", params={"wait": 25}).json()["status"]) != "completed":
        raise click.ClickException(f"A live run is {status}.")
    return time.monotonic() - began


@contextmanager
def _webhooks(admin: Client) -> Iterator[None]:
    with Silence() as receiver:
        hooks = [admin.post("/webhooks", url=f"{receiver.url}/{n}", events=["tenant.updated"]) for n in range(10)]
        for number in range(100):
            admin.send("PATCH", "/tenant", json={"name": f"Name {number}"}).raise_for_status()
        if not receiver.is_asked.wait(30):
            raise click.ClickException("No webhook was sent.")
        yield
        for hook in hooks:
            admin.send("DELETE", f"/webhooks/{hook['id']}").raise_for_status()
        receiver.may_answer.set()


@contextmanager
def _trials(cluster: Cluster, admin: Client) -> Iterator[None]:
    admin.post("/eval-sets", name="set", agent="clerk")
    for number in range(100):
        results = [{"tool": "look_up", "result": {}}] * STEPS
        admin.post("/eval-sets/set/cases", name=f"case {number}", input="T-1", tool_results=results)
    path = f"/eval-runs/{admin.post('/eval-runs', eval_set='set', trials=20)['id']}"
    cluster.wait(3)
    yield
    admin.post(f"{path}/cancel")  # Refused if it ended before the live runs did.
    cluster.wait(5)


@contextmanager
def _imports(cluster: Cluster, tenants: int) -> Iterator[None]:
    document, is_over, seconds = json.dumps(large_document()), threading.Event(), []

    def keep_importing() -> None:
        while not is_over.is_set():
            slug = f"a{secrets.token_hex(8)}"
            tenant = cluster.operator.post("/tenants", name="A", slug=slug, admin_email="admin@example.com")
            admin, began = Client(cluster.operator.url, tenant["admin_key"]), time.monotonic()
            for path, body in [
                ("/tool-sources", {"name": "api", "openapi": {"document": document}}),
                ("/tools/bulk/accept", {"source": "api"}),
            ]:
                if is_over.is_set():
                    return
                try:
                    admin.send("POST", path, json=body, timeout=300).raise_for_status()
                except TimeoutError:  # It got no slot.
                    break
            else:
                seconds.append(time.monotonic() - began)

    with ThreadPoolExecutor(tenants) as threads:
        importing = [threads.submit(keep_importing) for _ in range(tenants)]
        try:
            yield
        finally:
            is_over.set()
    for one in importing:
        one.result()
    click.echo(f"Seconds to import and accept, waiting included: {', '.join(f'{one:.0f}' for one in seconds)}.")


if __name__ == "__main__":
    main()
