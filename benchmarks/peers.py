"""The cost of a step beside other frameworks: `python -m benchmarks.peers HARNESS PYTHON SUITE [OPTIONS]`.

HARNESS is the peer benchmark's folder, and PYTHON an interpreter that has its requirements.
SUITE is one of those of its run.py, or `throughput`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import psycopg

from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Supervisor


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("harness", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("python")
@click.argument("options", nargs=-1, required=True)
def main(harness: Path, python: str, options: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory(prefix="retinue-peers-") as path, (folder := DataFolder(Path(path))).held():
        with Supervisor() as first, psycopg.connect(_start_postgres(folder, first), autocommit=True) as database:
            database.execute("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
            database.execute("ALTER SYSTEM SET autovacuum = off")
        with Supervisor() as supervisor:
            servers = [
                "--pg",
                _start_postgres(folder, supervisor),
                "--redis",
                embedded.start_valkey(folder, supervisor)["REDIS_URL"],
            ]
            env = {name: value for name, value in os.environ.items() if not name.startswith("RETINUE_")}
            ours = Path(__file__).with_name("peer")
            env |= {
                "PYTHONPATH": f"{ours}:{harness.resolve()}",
                "BENCH_RETINUE": str(Path(sys.executable).with_name("retinue")),
            }
            script = [ours / "throughput.py"] if options[0] == "throughput" else [harness / "run.py", *options]
            sys.exit(subprocess.run([python, *map(str, script), *servers], env=env).returncode)


def _start_postgres(folder: DataFolder, supervisor: Supervisor) -> str:
    url = embedded.make_superuser_url(folder, embedded.start_postgres(folder, supervisor)["DATABASE_URL"])
    return f"{url.rpartition('/')[0]}/postgres"


if __name__ == "__main__":
    main()
