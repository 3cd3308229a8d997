"""The `apply`, `export` and `eval` commands."""

import json
import sys
import textwrap
from typing import IO, Any

import click

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Show the difference, and change nothing.")
@click.option("--prune", is_flag=True, help="Also delete what the file's sections do not name.")
def apply(file: IO[bytes], dry_run: bool, prune: bool) -> None:
    """Make the tenant at RETINUE_URL be as a YAML file says."""
    from retinue.server.client.connection import Server, escape

    options = {"dry_run": dry_run, "prune": prune}
    applied = Server().send("POST", "/manifest", content=file.read(), params=options).json()
    for change in applied["changes"]:
        click.secho(escape(f"{change['section']}: {change['name']} ({change['change']})"), bold=True)
        for line in escape(change["diff"]).splitlines()[2:]:
            click.secho(line, fg=_COLOURS.get(line[:1]))
    for kept in applied["kept"]:
        value = textwrap.shorten(json.dumps(kept["value"], ensure_ascii=False), 200, placeholder=" ...")
        click.secho(escape(f"Kept {kept['section']}[{kept['name']}].{kept['key']}: {value}"), fg="yellow")
    if applied["kept"]:
        click.echo("A restriction that the file leaves out stays. To remove it, write its key in the file.")
    for note in (*applied["warnings"], *applied["notes"]):
        click.secho(escape(note), fg="yellow")
    count = len(applied["changes"])
    drafts = f", and {len(applied['notes'])} only as a draft" if applied["notes"] else ""
    click.echo(f"{count} to change{drafts}. This was a dry run." if dry_run else f"{count} changed{drafts}.")


@click.command()
def export() -> None:
    """Print the tenant's configuration as YAML, with no secrets."""
    from retinue.server.client.connection import Server

    click.echo(Server().send("GET", "/manifest").content, nl=False)


@click.command("eval")
@click.argument("eval_set")
@click.option("--agent", help="By default the set's.")
@click.option("--version", type=int, help="The candidate. By default the latest draft, or else the live version.")
@click.option("--baseline", type=int, help="The version to compare it with. By default the live one.")
@click.option("--trials", type=int, help="Of each case, on each version. By default 3.")
@click.option("--junit", type=click.File("wb", lazy=False), help="Write JUnit XML here.")
def evaluate(junit: IO[bytes] | None, **options: Any) -> None:
    """Try a version on an eval set. Exits 1 on a regression or a shortfall, and 2 on an error."""
    from retinue.server.client import results
    from retinue.server.client.connection import Failed, Server

    server = Server()
    given = {key: value for key, value in options.items() if value is not None}
    eval_run = server.send("POST", "/eval-runs", json=given).json()
    path = f"/eval-runs/{eval_run['id']}"
    try:
        eval_run = results.follow(eval_run, lambda: server.read(path))
    except KeyboardInterrupt:
        server.send("POST", f"{path}/cancel")
        raise Failed("The eval run is cancelled.") from None
    if eval_run["status"] != "completed":
        raise Failed(f"The eval run is {eval_run['status']}.")
    trials = server.list(f"{path}/trials")
    results.show(eval_run, trials)
    if junit:
        junit.write(results.build_junit(options["eval_set"], eval_run, trials))
    sys.exit(0 if eval_run["passed"] else Failed.exit_code if eval_run["report"]["inconclusive"] else 1)
