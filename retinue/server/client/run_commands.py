"""The commands for a day's work: `run`, `follow`, `reply`, `inbox`, `approve`, `reject` and `batch`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import click

from retinue.server.client import display, progress
from retinue.server.client.commands import json_option
from retinue.server.client.connection import Failed, Server

INTERRUPTED = 130
_PAGE = 50


def _parse_object(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    try:
        return text and dict(json.loads(text).items())
    except (ValueError, AttributeError):
        raise click.BadParameter('Give a JSON object, such as \'{"customer": "C-1"}\'.') from None


def _check_folder(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and not os.access(path.parent, os.W_OK):
        raise click.BadParameter(f"The folder {path.parent} is missing, or cannot be written to.")
    return path


def _encode_id(_: click.Context, __: click.Parameter, text: str) -> str:
    if not text.strip(". "):
        raise click.BadParameter("Give an id.")
    return quote(text.strip(), safe="")


_output_option = click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_folder,
    help="A file for a batch's results: JSON Lines if its name ends in .jsonl, and otherwise CSV.",
)
_detach_option = click.option("--detach", is_flag=True, help="Print the id, and do not wait.")
_note_option = click.option("--note", help="A note for people and the audit log. The model never sees the note.")


@click.command("run")
@click.argument("agent")
@click.argument("text", metavar="INPUT")
@click.option("--thread", help="Your key for a conversation. A later run with the same key continues it.")
@click.option("--context", callback=_parse_object, metavar="JSON", help="Facts for the agent's rules.")
@click.option("--metadata", callback=_parse_object, metavar="JSON", help="Your own labels.")
@_detach_option
@json_option
def start(agent: str, text: str, detach: bool, as_json: bool, **fields: Any) -> None:
    """Start a run at RETINUE_URL, and follow it as `retinue follow` does. An INPUT of `-` reads standard input."""
    server, given = Server(), {name: value for name, value in fields.items() if value is not None}
    run = server.post("/runs", json={"agent": agent, "input": sys.stdin.read() if text == "-" else text, **given})
    if not detach:
        _follow_run(server, run["id"], as_json=as_json)
    elif as_json:
        display.print_json(run)
    else:
        click.echo(run["id"])


@click.command()
@click.argument("id", callback=_encode_id)
@_output_option
@json_option
def follow(id: str, output: Path | None, as_json: bool) -> None:
    """Show a run live from its start, or a batch's progress. With --json, each of a run's events is a line.

    The command waits through approvals and questions. It exits 0 once the run, or every run of the batch, has
    completed, 1 if a run ends in another way or stops as `needs_human`, and 2 on an error.
    Ctrl-C leaves the work going.
    """
    server = Server()
    if id.startswith("batch_"):
        _follow_batch(server, server.read(f"/batches/{id}"), output, as_json=as_json)
    elif output:
        raise Failed("--output is for a batch.")
    else:
        _follow_run(server, server.read(f"/runs/{id}")["id"], as_json=as_json)


@click.command()
@click.argument("run", callback=_encode_id)
@click.argument("text")
@json_option
def reply(run: str, text: str, as_json: bool) -> None:
    """Answer a run's question, or send the run a message."""
    sent = Server().post(f"/runs/{run}/messages", json={"input": text})
    _report(sent, f"Sent. The run is {sent['status']}.", as_json=as_json)


@click.command()
@click.option("--mine", is_flag=True, help="List only what waits for one of your groups.")
@click.option("--agent", help="List only the items of this agent.")
@click.option("--limit", type=click.IntRange(1), default=_PAGE, show_default=True, help="The most items to list.")
@json_option
def inbox(mine: bool, agent: str | None, limit: int, as_json: bool) -> None:
    """List what waits for a person, the most urgent first."""
    server, filters = Server(), {"mine": mine or None, "agent": agent}
    found = server.list("/inbox", at_most=limit + 1, **{name: value for name, value in filters.items() if value})
    items, approvals = found[:limit], dict[str, Any]()
    for start_at in range(0, len(items), _PAGE):
        if ids := ",".join(item["approval"] for item in items[start_at : start_at + _PAGE] if item["approval"]):
            approvals |= {one["id"]: one for one in server.list("/approvals", ids=ids)}
    if as_json:
        display.print_json([item | {"details": approvals.get(item["id"])} for item in items])
        return
    for item in items:
        if item["kind"] == "approval" and item["id"] in approvals:
            display.show_approval(approvals[item["id"]])
        else:
            display.show_inbox_item(item)
        click.echo()
    more = " There are more: raise --limit." if len(found) > limit else ""
    click.echo(f"Waiting: {len(items)}.{more}" if items else "Nothing is waiting.")


@click.command()
@click.argument("approval", callback=_encode_id)
@click.option("--arguments", callback=_parse_object, metavar="JSON", help="Send the call with these arguments instead.")
@_note_option
@click.option("--yes", is_flag=True, help="Do not show the call and ask first, as the command does in a terminal.")
@json_option
def approve(approval: str, yes: bool, as_json: bool, **fields: Any) -> None:
    """Approve a call that waits."""
    server, body = Server(), {name: value for name, value in fields.items() if value is not None}
    if not yes and sys.stdin.isatty():
        with redirect_stdout(sys.stderr):
            display.show_approval(shown := server.read(f"/approvals/{approval}"), None, body.get("arguments"))
            if shown["can_decide"]:
                click.confirm("Approve your edit?" if "arguments" in body else "Approve this call?", abort=True)
        body["if_revision"] = shown["revision"]
    decided = server.post(f"/approvals/{approval}/approve", json=body)
    verdict = "Approved" if decided["status"] == "approved" else "Your vote is recorded, and the call still waits"
    _report(decided, f"{verdict}: {display.quote(decided['tool_name'])}, in {decided['run']}.", as_json=as_json)


@click.command()
@click.argument("approval", callback=_encode_id)
@click.option("--reason", help="Why the call is rejected. The model reads this text.")
@_note_option
@click.option("--stop-run", is_flag=True, help="Also cancel the run.")
@json_option
def reject(approval: str, as_json: bool, **fields: Any) -> None:
    """Reject a call that waits."""
    decided = Server().post(f"/approvals/{approval}/reject", json={name: one for name, one in fields.items() if one})
    _report(decided, f"Rejected: {display.quote(decided['tool_name'])}, in {decided['run']}.", as_json=as_json)


@click.command()
@click.argument("agent")
@click.argument("file", type=click.File("rb"))
@click.option("--name", help="A name for the batch.")
@click.option("--prompt", help="A saved prompt, whose parameters are columns of FILE, in place of an `input` column.")
@click.option("--max-cost-usd", help="The most that the batch may spend on models.")
@_output_option
@_detach_option
@json_option
def batch(file: IO[bytes], output: Path | None, detach: bool, as_json: bool, **terms: Any) -> None:
    """Start a run for each row of a CSV file, and follow the batch as `retinue follow` does."""
    if detach and output:
        raise Failed("--output needs the batch to finish, so it cannot go with --detach.")
    server, query = Server(), {name: value for name, value in terms.items() if value is not None}
    started = server.post("/batches/import", content=file.read(), params=query)
    if detach:
        _report(started, started["id"], as_json=as_json)
    else:
        _follow_batch(server, started, output, as_json=as_json)


COMMANDS = (start, follow, reply, inbox, approve, reject, batch)


def _follow_run(server: Server, run_id: str, *, as_json: bool) -> None:
    path, show = f"/runs/{run_id}", display.print_json if as_json else display.EventPrinter().show
    click.echo(f"Following {run_id}", err=True)
    with _leaving_it_going(f"The run goes on. To see it again: retinue follow {run_id}"):
        for event in server.stream(f"{path}/events"):
            show(event)
            if event["type"] == "run.needs_human":  # A replayed stop may have been followed by a resume.
                [latest] = server.read(f"{path}/events", type=event["type"], order="newest", limit=1)["data"]
                if latest["id"] == event["id"] and server.read(path)["status"] == "needs_human":
                    break
    sys.exit(server.read(path)["status"] != "completed")


def _follow_batch(server: Server, started: Any, output: Path | None, *, as_json: bool) -> None:
    path = f"/batches/{started['id']}"
    with _leaving_it_going(f"The batch goes on. To see it again: retinue follow {started['id']}"):
        ended = progress.follow(started, lambda: server.read(path), _count_done, "runs", _describe_waiting)
    if output:
        extension = "jsonl" if output.suffix == ".jsonl" else "csv"
        output.write_bytes(server.send("GET", f"{path}/results", params={"format": extension}).content)
    counts = ", ".join(f"{count:,} {status}" for status, count in ended["counts"].items() if count)
    cost = f" It has cost ${ended['cost_usd']}." if ended["cost_usd"] else ""
    summary = f"The batch is {ended['status']}: {counts}.{cost} {display.quote(ended['pause_reason'] or '')}"
    _report(ended, summary.strip(), as_json=as_json)
    sys.exit(ended["counts"]["completed"] != ended["total"])


def _describe_waiting(batch: Any) -> str | None:
    waiting = batch["counts"]["waiting"]
    is_stuck = batch["status"] == "running" and waiting and _count_done(batch) + waiting == batch["total"]
    return "The rest wait for a person. `retinue inbox` lists them." if is_stuck else None


def _count_done(batch: Any) -> int:
    return sum(batch["counts"][status] for status in ("completed", "failed", "cancelled"))


def _report(reply: Any, sentence: str, *, as_json: bool) -> None:
    click.echo(json.dumps(reply) if as_json else sentence)


@contextmanager
def _leaving_it_going(message: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\n{message}", err=True)
        sys.exit(INTERRUPTED)
