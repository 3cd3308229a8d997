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
from retinue.server.client import commands, run_commands

DEFAULT_PORT = 8000
DEFAULT_DATA = Path(".retinue")
# This is longer than load balancers keep an idle connection, so that none sends a request just as we close it.
KEEP_ALIVE_SECONDS = 650

_PORT = click.IntRange(1, 65535)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _add_address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    port = click.option("--port", type=_PORT, default=DEFAULT_PORT, show_default=True, help="The port to listen on.")
    host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
    return host(port(command))


_data_option = click.option(
    "--data", type=_FOLDER, default=DEFAULT_DATA, show_default=True, help="The data folder of `retinue serve`."
)


@click.group()
@click.version_option(package_name="retinue")
def main() -> None:
    """Retinue runs AI agents that do real work safely."""


for _command in (commands.apply, commands.export, commands.evaluate, commands.connect, *run_commands.COMMANDS):
    main.add_command(_command)


@main.command()
@click.option("--yes", is_flag=True, help="Approve the refund without asking, then exit.")
@click.option("--claude", is_flag=True, help="Use Claude, with the key in ANTHROPIC_API_KEY. This costs money.")
@click.option("--port", type=_PORT, help=f"The port to listen on. By default {DEFAULT_PORT}, or any free port.")
@click.option("--data", type=_FOLDER, help="A folder for the demo's data. By default the data is discarded.")
def demo(yes: bool, claude: bool, port: int | None, data: Path | None) -> None:
    """Show an agent that refunds an order once you approve, and a gate that holds a mail to a planted address."""
    from retinue.demo.story import run_demo
    from retinue.server.local.stack import running_stack

    port = port or ports.find_free_port(DEFAULT_PORT)
    run_demo(running_stack, approve_unasked=yes, use_claude=claude, port=port, data=data)


@main.command()
@_add_address_options
@_data_option
@click.option("--fake-model", is_flag=True, help="Use a scripted model that needs no key, for all new runs.")
def serve(host: str, port: int, data: Path, fake_model: bool) -> None:
    """Run the API, a worker and the sweeper on this machine.

    The command migrates the database first, and restarts any process that dies. Without DATABASE_URL or REDIS_URL,
    the command also starts its own PostgreSQL or Valkey.
    """
    from retinue.server.local.stack import running_stack

    environment = dict(os.environ) | ({"RETINUE_FAKE_MODEL": "true"} if fake_model else {})
    with running_stack(data, host, port, environment=environment) as stack:
        key_file = shlex.quote(str(stack.folder.get_secret_path("operator")))
        key = "$RETINUE_OPERATOR_KEY" if os.environ.get("RETINUE_OPERATOR_KEY") else f"$(cat {key_file})"
        click.echo(
            f"Retinue is ready at {stack.url}, with its console at /console and its API reference at /docs.\n"
            "Press Ctrl-C to stop the server.\n\n"
            "If you have no tenant yet, create one:\n\n"
            f'  curl {stack.url}/v1/tenants -H "Authorization: Bearer {key}" \\\n'
            """    -d '{"name": "Acme", "slug": "acme", "admin_email": "you@example.com"}'\n"""
        )
        stack.supervisor.watch()


@main.command()
@_add_address_options
def api(host: str, port: int) -> None:
    """Serve the REST API and the console."""
    import uvicorn

    ports.require_free(host, port)
    startup.check()
    startup.begin_telemetry("api")
    startup.warn_of_fake_model()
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
    """Start a worker, which asks the model and calls tools for queued runs."""
    startup.check()
    startup.check_sandbox()
    startup.begin_telemetry("worker")
    startup.begin_loading_embeddings()
    from retinue.server.worker import work

    work()


@main.command()
def sweeper() -> None:
    """Start the sweeper, which handles timers, schedules and batches, signs the audit log and sends webhooks."""
    startup.check()
    startup.begin_telemetry("sweeper")
    from retinue.server.sweeper import sweep_until_stopped

    sweep_until_stopped()


@main.command()
def migrate() -> None:
    """Create or update the database's tables and SQL functions."""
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
    """Check the settings, the database, Redis, tenant isolation and the sandbox."""
    startup.check()
    startup.check_sandbox()


@main.command("rotate-keys")
@_data_option
def rotate_keys(data: Path) -> None:
    """Re-encrypt every stored secret with the current RETINUE_SECRET_KEY."""
    from retinue.server.local.stack import attached

    with attached(data):
        startup.check()
        from retinue.server.key_rotation import reencrypt_all

        moved, unreadable = reencrypt_all()
    click.echo(f"Secrets encrypted with the current key: {moved}.")
    if unreadable:
        raise click.ClickException(
            f"No key opens {', '.join(unreadable)}. Add the key that encrypted them to RETINUE_OLD_SECRET_KEYS."
        )


@main.command()
@_data_option
def hold(data: Path) -> None:
    """Stop all tenants' calls and webhooks until `retinue release`. Use this after restoring a disk snapshot."""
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
    """Let the tenants named by SLUGS continue after a restore. With no slug, list the tenants that are held."""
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
@click.option(
    "--public-key",
    "keys",
    multiple=True,
    callback=_parse_hex_digits,
    help="The tenant's public key, from GET /v1/audit-keys. Repeat the option if the tenant has several keys.",
)
@click.option(
    "--contains",
    "hashes",
    multiple=True,
    callback=_parse_hex_digits,
    help="A hash that you saved earlier from GET /v1/audit-seal. The export must contain this hash.",
)
def verify(file: TextIO, keys: list[str], hashes: list[str]) -> None:
    """Check offline that an export of the audit log is complete and unchanged. Exits 1 if the check fails."""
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
    """Run a Django management command."""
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
