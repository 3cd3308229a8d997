"""The `apply`, `export`, `eval` and `connect` commands."""

import json
import sys
import textwrap
from typing import IO, Any

import click

from retinue.server.client import progress, results
from retinue.server.client.connection import Failed, Server, escape

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for a program to read.")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--prune", is_flag=True, help="Also delete the resources that the file's sections do not list.")
@json_option
def apply(file: IO[bytes], dry_run: bool, prune: bool, as_json: bool) -> None:
    """Apply a YAML manifest to the tenant at RETINUE_URL. Exits 2 if the manifest is refused."""
    options = {"dry_run": dry_run, "prune": prune}
    applied = Server().send("POST", "/manifest", content=file.read(), params=options).json()
    if as_json:
        click.echo(json.dumps(applied))
        return
    for change in applied["changes"]:
        click.secho(escape(f"{change['section']}: {change['name']} ({change['change']})"), bold=True)
        for line in escape(change["diff"]).splitlines()[2:]:
            click.secho(line, fg=_COLOURS.get(line[:1]))
    for kept in applied["kept"]:
        value = textwrap.shorten(json.dumps(kept["value"], ensure_ascii=False), 200, placeholder=" ...")
        click.secho(escape(f"Kept {kept['section']}[{kept['name']}].{kept['key']}: {value}"), fg="yellow")
    if applied["kept"]:
        click.echo(
            "These restrictions are missing from the file, and were kept. To remove one, set its key in the file."
        )
    for note in (*applied["warnings"], *applied["notes"]):
        click.secho(escape(note), fg="yellow")
    count = len(applied["changes"])
    drafts = f", and {len(applied['notes'])} only as a draft" if applied["notes"] else ""
    click.echo(f"{count} to change{drafts}. This was a dry run." if dry_run else f"{count} changed{drafts}.")


@click.command()
def export() -> None:
    """Print the configuration of the tenant at RETINUE_URL as a YAML manifest, without secrets."""
    click.echo(Server().send("GET", "/manifest").content, nl=False)


@click.command("eval")
@click.argument("eval_set")
@click.option("--agent", help="The agent to test. By default the eval set's agent.")
@click.option("--version", type=int, help="The version to test. By default the latest draft, or else the live one.")
@click.option("--baseline", type=int, help="The version to compare with. By default the live version.")
@click.option("--trials", type=int, help="How many times each case runs on each version. By default 3.")
@click.option("--junit", type=click.File("wb", lazy=False), help="A file to write the results to, as JUnit XML.")
@json_option
def evaluate(junit: IO[bytes] | None, as_json: bool, **options: Any) -> None:
    """Test a version of an agent on an eval set, at RETINUE_URL.

    Exits 0 if the version passes, 1 if the version fails, and 2 on an error or an inconclusive result.
    """
    server = Server()
    given = {key: value for key, value in options.items() if value is not None}
    eval_run = server.post("/eval-runs", json=given)
    path = f"/eval-runs/{eval_run['id']}"
    try:
        eval_run = progress.follow(eval_run, lambda: server.read(path), lambda latest: latest["done"], "trials")
    except KeyboardInterrupt:
        server.send("POST", f"{path}/cancel")
        raise Failed("The eval run is cancelled.") from None
    if eval_run["status"] != "completed":
        raise Failed(f"The eval run is {eval_run['status']}.")
    trials = server.list(f"{path}/trials")
    if as_json:
        click.echo(json.dumps(eval_run))
    else:
        results.show(eval_run, trials)
    if junit:
        junit.write(results.build_junit(options["eval_set"], eval_run, trials))
    sys.exit(0 if eval_run["passed"] else Failed.exit_code if eval_run["report"]["inconclusive"] else 1)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--name", help="The name of the source. By default the name that the MCP server gives itself.")
@click.option(
    "--stateless", is_flag=True, help="The server keeps nothing between calls, so all runs share one process."
)
@click.option(
    "--max-processes",
    type=click.IntRange(1, 1000),
    default=8,
    show_default=True,
    help="How many runs can have a process at once. The process that has been idle longest makes room.",
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def connect(name: str | None, stateless: bool, max_processes: int, command: tuple[str, ...]) -> None:
    """Offer a local MCP server's tools to the tenant at RETINUE_URL, and run the calls that the gate clears.

    COMMAND starts an MCP server that uses stdio, as in `retinue connect -- uvx mcp-server-git`. Each run gets its own
    process of the server. RETINUE_API_KEY needs the role `tool_runner` or `admin`. No inbound port is opened.
    """
    from retinue.server.client import connecting

    connecting.connect(command, name, is_stateless=stateless, max_processes=max_processes)
