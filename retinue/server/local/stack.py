"""Runs a complete local installation, or attaches a command to one."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
import httpx2

from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder, FolderInUse
from retinue.server.local.processes import Child, Supervisor
from retinue.server.ports import require_free

# Without -P, a folder in the user's working folder could shadow one of our imports.
RETINUE = [sys.executable, "-P", "-m", "retinue"]


@dataclass(frozen=True)
class Stack:
    url: str
    folder: DataFolder
    supervisor: Supervisor
    operator_key: str


@contextmanager
def running_stack(data: Path, host: str, port: int, *, environment: Mapping[str, str]) -> Iterator[Stack]:
    """Start every process and yield once all are ready. Ctrl-C or SIGTERM leaves the block quietly and stops them."""
    folder = DataFolder(data)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # Honour nohup.
            signal.signal(ending, signal.default_int_handler)
    with _ending_on_interrupt(), folder.held(), Supervisor() as supervisor:
        require_free(host, port)
        # Agents use their tenant's API key, so no child gets the host's key.
        env = {name: value for name, value in environment.items() if not name.startswith("ANTHROPIC_")}
        env.setdefault("RETINUE_LOG_FORMAT", "text")  # A person reads these logs.
        has_own_database = bool(env.get("DATABASE_URL"))
        env |= folder.load_settings(env) | _start_servers(folder, supervisor, env)
        _run_command("migrate", env)
        env.pop("RETINUE_OWNER_DATABASE_URL", None)
        if has_own_database or any(name.startswith(("RETINUE_", "REDIS_URL")) for name in environment):
            _run_command("check", env)  # A bad setting is then reported once, and not by each child.
        if not has_own_database:
            _hold_if_restored(folder, env)
        url = str(httpx2.URL(scheme="http", host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port=port))
        env["RETINUE_PUBLIC_URL"] = env.get("RETINUE_PUBLIC_URL") or url
        supervisor.start(
            Child("api", [*RETINUE, "api", "--host", host, "--port", str(port)], {"env": env}),
            Child("worker", [*RETINUE, "worker"], {"env": env}),
            Child("sweeper", [*RETINUE, "sweeper"], {"env": env}),
        )
        with httpx2.Client(trust_env=False) as client:
            supervisor.wait_until(lambda: _is_ready(client, url), "Retinue")
        yield Stack(url, folder, supervisor, env["RETINUE_OPERATOR_KEY"])


@contextmanager
def attached(data: Path) -> Iterator[None]:
    """Complete this process's environment from a data folder, starting its servers if `serve` has not."""
    folder = DataFolder(data)
    with ExitStack() as stack:
        if not os.environ.get("DATABASE_URL"):
            try:
                stack.enter_context(folder.held())
                urls = _start_servers(folder, stack.enter_context(Supervisor()), os.environ)
                if folder.is_copy():
                    env = {**os.environ, **urls, **folder.load_settings(os.environ)}
                    _run_command("migrate", env)
                    _hold_if_restored(folder, env)
            except FolderInUse:
                if not (urls := folder.read_urls() or {}):
                    raise
            os.environ.update(urls | folder.load_settings(os.environ))
        elif folder.get_secret_path("secret").exists():
            os.environ.update(folder.load_settings(os.environ))
            if not os.environ.get("REDIS_URL") and (url := (folder.read_urls() or {}).get("REDIS_URL")):
                os.environ["REDIS_URL"] = url
        yield


def _start_servers(folder: DataFolder, supervisor: Supervisor, env: Mapping[str, str]) -> dict[str, str]:
    urls = {} if env.get("DATABASE_URL") else embedded.start_postgres(folder, supervisor)
    if not env.get("REDIS_URL"):
        urls |= embedded.start_valkey(folder, supervisor)
    elif not embedded.is_redis_up(env["REDIS_URL"]):
        raise click.ClickException("Nothing answers at REDIS_URL. Correct it, or unset it for an embedded Valkey.")
    folder.publish_urls(urls)
    return urls


def _hold_if_restored(folder: DataFolder, env: Mapping[str, str]) -> None:
    if folder.is_copy():
        _run_command("hold", env)
    folder.stamp()


def _run_command(command: str, env: Mapping[str, str]) -> None:
    if code := subprocess.run([*RETINUE, command], env=env, start_new_session=True).returncode:
        raise click.exceptions.Exit(code)  # The command has already printed the reason.


def _is_ready(client: httpx2.Client, url: str) -> bool:
    with suppress(httpx2.TransportError):
        return client.get(f"{url}/readyz").is_success
    return False


@contextmanager
def _ending_on_interrupt() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo("\nStopped.", err=True)
        raise click.exceptions.Exit(0) from None
