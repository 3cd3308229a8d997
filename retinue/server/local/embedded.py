"""Starts the embedded PostgreSQL and Valkey on loopback, with generated passwords."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import psycopg
import redis
from click import ClickException
from redis.backoff import NoBackoff
from redis.retry import Retry

from retinue.server.local.binaries import install_binaries
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Child, Supervisor
from retinue.server.ports import LOOPBACK, find_free_port

NOBODY = 65534
ROLES_SCRIPT = Path(__file__).parent.with_name("roles.sql")


def start_both(folder: DataFolder, supervisor: Supervisor) -> dict[str, str]:
    """Start both servers, and return the environment for an installation that lives in this folder."""
    return start_postgres(folder, supervisor) | start_valkey(folder, supervisor) | folder.load_settings({})


def make_superuser_url(folder: DataFolder, database_url: str) -> str:
    return f"postgresql://postgres:{folder.load_secret('postgres')}@{database_url.partition('@')[2]}"


def start_postgres(folder: DataFolder, supervisor: Supervisor) -> dict[str, str]:
    data, port = folder.path / "postgres", find_free_port()
    if not data.exists():
        _create_cluster(folder, data)
    options, data_argument = _as_postgres_user(data)
    configuration = {
        "listen_addresses": LOOPBACK,
        "port": port,
        "unix_socket_directories": "",
        "timezone": "UTC",
        "log_min_error_statement": "panic",  # Statements hold tenants' data.
        "log_error_verbosity": "terse",
    }
    flags = [f"--{name}={value}" for name, value in configuration.items()]
    command: list[str | Path] = [install_binaries() / "postgres", "-D", data_argument, *flags]
    supervisor.start(Child("PostgreSQL", command, options, folder.path / "postgres.log", signal.SIGINT))

    def url(role: str, database: str = "retinue") -> str:
        return f"postgresql://{role}:{folder.load_secret(role)}@{LOOPBACK}:{port}/{database}"

    supervisor.wait_until(lambda: _is_postgres_up(url("postgres", "postgres")), "PostgreSQL")
    if not (has_roles := data / "retinue_roles").exists():
        _create_roles(folder, port)
        has_roles.touch()
    with psycopg.connect(url("postgres")) as superuser:
        superuser.execute("CREATE EXTENSION IF NOT EXISTS vector")
    return {"DATABASE_URL": url("retinue_app"), "RETINUE_OWNER_DATABASE_URL": url("retinue_owner")}


def start_valkey(folder: DataFolder, supervisor: Supervisor) -> dict[str, str]:
    port, password, configuration = find_free_port(), folder.load_secret("valkey"), folder.path / "valkey.conf"
    # Nothing is saved, since PostgreSQL owns all state.
    folder.write_private(configuration, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
    command: list[str | Path] = [install_binaries() / "valkey-server", configuration]
    supervisor.start(Child("Valkey", command, {"env": {}, "cwd": folder.path}, folder.path / "valkey.log"))
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    supervisor.wait_until(lambda: is_redis_up(url), "Valkey")
    return {"REDIS_URL": url}


def is_redis_up(url: str) -> bool:
    try:
        with redis.Redis.from_url(url, socket_timeout=2, retry=Retry(NoBackoff(), 0)) as client:
            return bool(client.ping())
    except (redis.RedisError, ValueError):
        return False


def _is_postgres_up(url: str) -> bool:
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


def _as_postgres_user(data: Path) -> tuple[dict[str, Any], str]:
    """Return the subprocess options for a PostgreSQL program on `data`, and the path by which it reaches `data`."""
    options: dict[str, Any] = {"cwd": data, "env": {"LC_ALL": "C"}}
    if os.geteuid() != 0:
        return options, str(data)
    os.chown(data, NOBODY, NOBODY)
    # That user may be unable to enter the folders above `data`, but can use `data` as its working folder.
    where = "/proc/self/cwd" if sys.platform == "linux" else str(data)
    return {**options, "user": NOBODY, "group": NOBODY, "extra_groups": []}, where


def _create_cluster(folder: DataFolder, data: Path) -> None:
    # The cluster is built aside and then moved, so that an interrupted first start leaves nothing half done.
    draft = data.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    options, data_argument = _as_postgres_user(draft)
    flags = ["--username=postgres", "--auth=reject", "--encoding=UTF8", "--no-locale"]
    _run([install_binaries() / "initdb", "-D", data_argument, *flags], **options)
    (draft / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 scram-sha-256\n")
    set_password = f"ALTER ROLE postgres PASSWORD '{folder.load_secret('postgres')}'"
    _run([install_binaries() / "postgres", "--single", "-D", data_argument, "postgres"], input=set_password, **options)
    draft.rename(data)


def _create_roles(folder: DataFolder, port: int) -> None:
    # An earlier start may have been interrupted in the script, before there was any data to lose.
    leftovers = ["DROP DATABASE IF EXISTS retinue", "DROP ROLE IF EXISTS retinue_app, retinue_owner"]
    _run(
        [install_binaries() / "psql", "-X", *(f"--command={sql}" for sql in leftovers), f"--file={ROLES_SCRIPT}"],
        env={
            "PGHOST": LOOPBACK,
            "PGPORT": str(port),
            "PGUSER": "postgres",
            "PGPASSWORD": folder.load_secret("postgres"),
            "RETINUE_OWNER_PASSWORD": folder.load_secret("retinue_owner"),
            "RETINUE_APP_PASSWORD": folder.load_secret("retinue_app"),
        },
    )


def _run(command: list[Any], **options: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise ClickException(f"{Path(command[0]).name} failed: {' '.join(done.stderr.split())[:500]}")
