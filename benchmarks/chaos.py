"""Runs that move money, while everything around them is killed and frozen: `python -m benchmarks.chaos`."""

import random
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from benchmarks import outsiders
from benchmarks.client import Client
from benchmarks.cluster import Cluster, running_cluster
from benchmarks.faults import DECK, FREEZE_SECONDS, Saboteur
from benchmarks.findings import violations
from benchmarks.flaky_bank import FlakyBank
from benchmarks.office import Bank, Clerk, Office, open_office

# The clerk asks for the last write twice, as a weak model would. A reviewer rejects the repeat.
STEPS = ("look_up", "tag", "pay", "wire", "mail", "ship", "transfer", "file", "file")
RUNS_AN_OUTSIDE_TICKET = 4
TOOL_RUNNERS = 3
TICKETS_A_FAULT = 10
MOST_RUNS_UNDER_WAY = 40
SECONDS_TO_FINISH = 180
MOST_RUNS_SHOWN = 5

_RECORD = {"runs": "/runs", "calls": "/tool-calls", "approvals": "/approvals"}
_SIGNS_OF_TROUBLE = (
    *("run.recovered", "model.lost", "model.discarded", "tool_call.postponed", "preview.postponed"),
    *("tool_call.outcome_unknown", "reconcile.succeeded", "tool_call.answered_late", "tool_call.conflicted"),
    *("tool_call.claimed", "tool_call.deferred"),
)


class Staff:
    """Two reviewers who race for every approval, and settle unknown outcomes from the bank's books."""

    def __init__(self, office: Office, bank: Bank) -> None:
        self.decided: list[str] = []
        self.races_lost = self.resolved = self.resumed = 0
        self._office, self._bank = office, bank
        self._unknown_since: dict[str, float] = {}

    def work(self, until: threading.Event) -> None:
        with ThreadPoolExecutor(8) as hands:
            while not until.wait(0.3):
                pending = self._office.admin.list("/approvals", status="pending")
                races = [hands.submit(self._decide, approval, seat) for approval in pending for seat in (0, 1)]
                self.races_lost += sum(not race.result() for race in races)
                for call in self._office.admin.list("/tool-calls", status="outcome_unknown"):
                    self._resolve(call)
                for run in self._office.admin.list("/runs", status="needs_human", stop_reason="worker_lost"):
                    self.resumed += self._office.admin.send("POST", f"/runs/{run['id']}/resume").is_success

    def _decide(self, approval: dict[str, Any], seat: int) -> bool:
        is_done = any(self._bank.has_received(earlier["tool_call"]) for earlier in approval["repeats"])
        verb = "reject" if is_done or (seat and approval["run_input"].endswith("7")) else "approve"
        response = self._office.reviewers[seat].send("POST", f"/approvals/{approval['id']}/{verb}")
        if response.status_code != 409:
            self.decided.append(response.raise_for_status().json()["id"])
        return response.is_success

    def _resolve(self, call: dict[str, Any]) -> None:
        happened = self._bank.has_received(call["id"])
        waited = time.monotonic() - self._unknown_since.setdefault(call["id"], time.monotonic())
        # Nobody can truthfully say no while a frozen sender may yet wake.
        if happened or waited > 2 * max(FREEZE_SECONDS):
            path = f"/tool-calls/{call['id']}/resolve"
            self.resolved += self._office.reviewers[0].send("POST", path, json={"happened": happened}).is_success


@click.command(help=__doc__)
@click.option("--runs", "run_count", type=click.IntRange(1, 10_000), default=1000, show_default=True)
@click.option("--seed", default=1, show_default=True, help="Fixes the faults and their order, though not their timing.")
@click.option("--without-fence", is_flag=True, help="Let workers go on after losing a lease. The run should fail.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="Keep the processes' log here.")
def main(run_count: int, seed: int, without_fence: bool, log: Path | None) -> None:
    outside = [f"G-{number}" for number in range(run_count // RUNS_AN_OUTSIDE_TICKET)]
    tickets, over = [*(f"T-{number}" for number in range(run_count)), *outside], threading.Event()
    callers: list[Future[None]] = []
    with (
        FlakyBank(seed) as bank,
        Clerk(seed, STEPS) as model,
        running_cluster(workers=3, log=log, fenced=not without_fence) as cluster,
        ThreadPoolExecutor(run_count + 10) as threads,
    ):
        office = open_office(cluster.operator, bank, model)
        bank.register_tools(office.admin)
        admin, staff, saboteur = office.admin, Staff(office, bank), Saboteur(cluster, bank, seed)
        runner, outside_clerk = outsiders.register_tools(admin, bank), outsiders.OutsideClerk(admin, seed, over)

        def start(batch: list[str]) -> None:
            meanwhile(_start, admin, [ticket for ticket in batch if ticket not in outside])
            callers.extend(threads.submit(outside_clerk.settle, ticket) for ticket in batch if ticket in outside)

        def meanwhile(work: Callable[..., Any], *arguments: Any) -> Any:
            """The main thread stays free to restart whatever dies."""
            future: Future[Any] = threads.submit(work, *arguments)
            cluster.supervisor.watch(until=future.done)
            return future.result()

        background = [threads.submit(staff.work, over), threads.submit(saboteur.double_messages, over)]
        background += [threads.submit(outsiders.run_tools, runner, bank, seed + n, over) for n in range(TOOL_RUNNERS)]
        try:
            _wreak_havoc(cluster, saboteur, tickets, seed, start)
            meanwhile(
                _wait_until, lambda: all(one.done() for one in callers) and _have_all_ended(admin), SECONDS_TO_FINISH
            )
        finally:
            over.set()
        for task in background + callers:
            meanwhile(task.result)
        record = {name: meanwhile(admin.list, path) for name, path in _RECORD.items()}
        found = violations(
            tickets=tickets,
            settled_outside=outside_clerk.settled,
            effects=bank.effects,
            decided=staff.decided,
            **record,
        )
        _report("Faults", {**dict(sorted(saboteur.done.items())), "messages doubled": saboteur.doubled})
        _report("Events", {kind: len(admin.list("/audit-events", type=kind)) for kind in _SIGNS_OF_TROUBLE})
        _report("Calls", _count_close_calls(record["calls"]))
        _report(
            "Outside agents",
            {"tickets settled": len(outside_clerk.settled), "MCP requests resent": outside_clerk.resent},
        )
        _report("People", {"races lost": staff.races_lost, "resolved": staff.resolved, "resumed": staff.resumed})
        _report(f"Result of {run_count:,} runs and {len(bank.effects):,} effects, with seed {seed}", found)
        for run in [run for run in record["runs"] if run["status"] != "completed"][:MOST_RUNS_SHOWN]:
            _show_unfinished(admin, run)
    sys.exit(any(found.values()))


def _count_close_calls(calls: list[dict[str, Any]]) -> dict[str, int]:
    """How often the safeguards had something to do."""
    return {
        "held as a repeat": sum(any(rule["kind"] == "repeat" for rule in call["rules"]) for call in calls),
        "failed, and may have executed": sum(call["may_have_executed"] for call in calls),
    }


def _wreak_havoc(
    cluster: Cluster, saboteur: Saboteur, tickets: list[str], seed: int, start: Callable[[list[str]], None]
) -> None:
    rounds, pauses = max(len(tickets) // TICKETS_A_FAULT, len(DECK)), random.Random(seed)
    for number in range(rounds):
        start(tickets[number::rounds])
        cluster.wait(pauses.uniform(0.5, 3))
        saboteur.strike()
        cluster.wait(pauses.uniform(0, 2))


def _start(admin: Client, tickets: list[str]) -> None:
    def has_room() -> bool:
        under_way = (admin.list("/runs", status=status, kind="agent") for status in ("queued", "running"))
        return sum(map(len, under_way)) < MOST_RUNS_UNDER_WAY

    _wait_until(has_room, 30)
    for ticket in tickets:
        admin.post("/runs", agent="clerk", input=ticket)


def _have_all_ended(admin: Client) -> bool:
    return all(run["ended_at"] for run in admin.list("/runs"))


def _wait_until(is_so: Callable[[], bool], seconds: float) -> None:
    give_up_at = time.monotonic() + seconds
    while not is_so() and time.monotonic() < give_up_at:
        time.sleep(1)


def _show_unfinished(admin: Client, run: dict[str, Any]) -> None:
    click.echo(f"\n{run['id']} is {run['status']}: {run['stop_detail'] or run['waiting_on']}")
    for event in admin.list(f"/runs/{run['id']}/events")[-30:]:
        click.echo(f"  {event['created_at']}  {event['type']}  {str(event['data'])[:300]}")


def _report(title: str, counts: dict[str, int]) -> None:
    click.echo(f"\n{title}")
    for name, count in counts.items():
        click.echo(f"{count:>8,}  {name}")


if __name__ == "__main__":
    main()
