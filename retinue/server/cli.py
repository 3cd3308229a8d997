"""The `retinue` command. Each subcommand imports only what it needs, so that it starts quickly."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import click

from retinue.server import ports, startup
from retinue.server.client import commands

DEFAULT_PORT = 8000
DEFAULT_DATA = Path(".retinue")
# This is longer than load balancers keep an idle connection, so that none sends a request just as we close it.
KEEP_ALIVE_SECONDS = 650

_PORT = click.IntRange(1, 65535)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _add_address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--port", type=_PORT, default=DEFAULT_PORT, show_default=True)(command)
    return click.option("--host", default="127.0.0.1", show_default=True)(command)


_data_option = click.option(
    "--data", type=_FOLDER, default=DEFAULT_DATA, show_default=True, help="Holds the embedded database and the keys."
)


@click.group()
@click.version_option(package_name="retinue")
def main() -> None:
    """AI agents that do real work safely."""


for _command in (commands.apply, commands.export, commands.evaluate):
    main.add_command(_command)


@main.command()
@click.option("--yes", is_flag=True, help="Approve the refund and exit.")
@click.option("--claude", is_flag=True, help="Use Claude, with ANTHROPIC_API_KEY. This costs money.")
@click.option("--port", type=_PORT, help=f"By default {DEFAULT_PORT}, or any free port if that is busy.")
@click.option("--data", type=_FOLDER, help="Keep the demo's data here. By default it is thrown away.")
def demo(yes: bool, claude: bool, port: int | None, data: Path | None) -> None:
    """An agent refunds an order, once you approve."""
    from retinue.demo.story import run_demo
    from retinue.server.local.stack import running_stack

    port = port or ports.find_free_port(DEFAULT_PORT)
    run_demo(running_stack, approve_unasked=yes, use_claude=claude, port=port, data=data)


@main.command()
@_add_address_options
@_data_option
def serve(host: str, port: int, data: Path) -> None:
    """Run everything on this machine, with embedded servers unless their URLs are set."""
    from retinue.server.local.stack import running_stack

    with running_stack(data, host, port, environment=os.environ) as stack:
        key_file = shlex.quote(str(stack.folder.get_secret_path("operator")))
        key = "$RETINUE_OPERATOR_KEY" if os.environ.get("RETINUE_OPERATOR_KEY") else f"$(cat {key_file})"
        click.echo(
            f"Retinue is ready at {stack.url}, with its console at /console and its API reference at /docs.\n"
            "Ctrl-C stops it.\n\n"
            "Next, if you have no tenant yet, make one:\n\n"
            f'  curl {stack.url}/v1/tenants -H "Authorization: Bearer {key}" \\\n'
            """    -d '{"name": "Acme", "slug": "acme", "admin_email": "you@example.com"}'\n"""
        )
        stack.supervisor.watch()


@main.command()
@_add_address_options
def api(host: str, port: int) -> None:
    """Serve the REST API."""
    import uvicorn

    ports.require_free(host, port)
    startup.check()
    startup.begin_telemetry("api")
    startup.begin_loading_embeddings()
    uvicorn.run(
        "retinue.server.asgi:application",
        host=host,
        port=port,
        lifespan="off",
        ws="none",
        log_config=None,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=3,  # Streams never end by themselves. Their clients resume.
    )


@main.command()
def worker() -> None:
    """Drive runs."""
    startup.check()
    startup.check_sandbox()
    startup.begin_telemetry("worker")
    startup.begin_loading_embeddings()
    from retinue.server.worker import work

    work()


@main.command()
def sweeper() -> None:
    """Watch every timer, seal the record, and send webhooks and notices."""
    startup.check()
    startup.begin_telemetry("sweeper")
    from retinue.server.sweeper import sweep_until_stopped

    sweep_until_stopped()


@main.command()
def migrate() -> None:
    """Bring the database's tables up to date."""
    from django.core.management import call_command
    from django.db import connection

    _become_owner()
    startup.require("DATABASE_URL")
    startup.set_up_django()
    startup.check_database_answers()
    from retinue.core import postgres
    from retinue.core.scope import allowing_slow_work

    with postgres.time_limit(None), allowing_slow_work(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('retinue migrate'))")  # One process migrates at a time.
        call_command("migrate", verbosity=0)  # On a failure the process ends, which releases the lock too.
        cursor.execute("SELECT pg_advisory_unlock(hashtext('retinue migrate'))")


@main.command()
def check() -> None:
    """Check the settings, the database and tenant isolation, as each role does when it starts."""
    startup.check()
    startup.check_sandbox()


@main.command("rotate-keys")
@_data_option
def rotate_keys(data: Path) -> None:
    """Encrypt every stored secret afresh with RETINUE_SECRET_KEY."""
    from retinue.server.local.stack import attached

    with attached(data):
        startup.check()
        from retinue.server.key_rotation import reencrypt_all

        moved, unreadable = reencrypt_all()
    click.echo(f"Secrets encrypted with the current key: {moved}.")
    if unreadable:
        raise click.ClickException(f"No key opens {', '.join(unreadable)}. Add theirs to RETINUE_OLD_SECRET_KEYS.")


@main.command()
@_data_option
def hold(data: Path) -> None:
    """Have every tenant send nothing until it is released. Run it after restoring a snapshot of the disk."""
    from retinue.server.local.stack import attached

    with attached(data):
        startup.check()
        from retinue.server import restoring

        click.echo(f"Tenants held: {restoring.hold_all()}. `retinue release` lists them.")


@main.command()
@click.argument("slugs", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Release every tenant.")
@_data_option
def release(slugs: tuple[str, ...], everyone: bool, data: Path) -> None:
    """After a restore, let these tenants send again. With none, list those that are held."""
    from retinue.server.local.stack import attached

    with attached(data):
        startup.check()
        from retinue.server import restoring

        restoring.release(slugs, everyone=everyone)


@main.group()
def audit() -> None:
    """Work with the audit log."""


def _parse_hex_digits(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    values = [value.strip().lower() for value in given]
    if not all(re.fullmatch("[0-9a-f]{64}", value) for value in values):
        raise click.BadParameter("Give 64 hex digits, as GET /v1/audit-keys and /v1/audit-seal show them.")
    return values


@audit.command()
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"))
@click.option("--public-key", "keys", multiple=True, callback=_parse_hex_digits, help="Only these may have signed it.")
@click.option(
    "--contains", "hashes", multiple=True, callback=_parse_hex_digits, help="A hash that you kept from earlier."
)
def verify(file: TextIO, keys: list[str], hashes: list[str]) -> None:
    """Check an export from GET /v1/audit-events/export. It needs no server."""
    from retinue.audit import verify as verifier

    try:
        found = verifier.verify(file, keys, hashes)
    except verifier.BadExport as error:
        click.echo(f"Not verified. {error}")
        sys.exit(1)
    erased = f" The content of {found.erased:,} of them was erased." if found.erased else ""
    click.echo(f"Verified: {found.events:,} events of {found.tenant}, exported at {found.exported_at}.{erased}")
    click.echo(f"Signed with {', '.join(sorted(found.keys))}.")
    if (seconds := found.longest_wait.total_seconds()) > verifier.USUAL_WAIT_SECONDS:
        click.echo(
            f"Sealed late: event {found.slowest_event} was signed {seconds:,.0f} seconds after its time, and could be "
            "changed until then. Unless the sweeper was down, check with --contains and a hash from before."
        )
    if not keys:
        click.echo("The signer is unchecked, so anyone could have made this file. Give the tenant's --public-key.")


@main.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    startup.set_up_django()
    from retinue.core.api.schema import render_document

    click.echo(render_document(), nl=False)


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@_data_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(data: Path, arguments: tuple[str, ...]) -> None:
    """Run one of Django's own commands."""
    from django.core.management import execute_from_command_line

    from retinue.core import postgres
    from retinue.core.scope import allowing_slow_work
    from retinue.server.local.stack import attached

    if "--deploy" in arguments:
        startup.require(*startup.REQUIRED)  # Otherwise a data folder would generate the missing settings.
    with attached(data), postgres.time_limit(None), allowing_slow_work():
        if arguments[:1] == ("migrate",):
            _become_owner()
        startup.set_up_django()
        sys.argv = ["manage.py", *arguments]
        execute_from_command_line(sys.argv)


def _become_owner() -> None:
    if owner_url := os.environ.get("RETINUE_OWNER_DATABASE_URL"):
        os.environ["DATABASE_URL"] = owner_url
