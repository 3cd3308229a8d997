"""A throwaway installation whose processes can be killed and frozen. Each is started again when it dies."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.client import Client
from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Child, Supervisor
from retinue.server.local.stack import RETINUE
from retinue.server.ports import find_free_port

UNFENCED_WORKER = [sys.executable, "-P", str(Path(__file__).with_name("unfenced_worker.py"))]


@dataclass(frozen=True)
class Usage:
    most_threads: int
    busy_connections: float
    share_of_core: float


@dataclass(frozen=True)
class Cluster:
    operator: Client
    redis_url: str
    superuser_url: str
    supervisor: Supervisor

    def database(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.superuser_url, autocommit=True)

    def process(self, name: str) -> psutil.Process:
        return psutil.Process(self.named(name)[0].process.pid)

    def wait_for(self, is_so: Callable[[], object], what: str, seconds: float = 900) -> None:
        self.supervisor.wait_until(lambda: bool(is_so()), what, seconds)

    def named(self, name: str) -> list[Child]:
        """`api`, `worker`, `sweeper`, `PostgreSQL` or `Valkey`."""
        return [child for child in self.supervisor.children if child.name == name]

    def wait(self, seconds: float) -> None:
        """Only the main thread may, since a child dies with the thread that started it."""
        until = time.monotonic() + seconds
        self.supervisor.watch(until=lambda: time.monotonic() >= until)

    def measure_usage(self, process: psutil.Process, seconds: float) -> Usage:
        """Sample a process's threads, and its database connections that are not idle, ten times a second."""
        ports = [one.laddr.port for one in process.net_connections() if one.raddr]
        query = "SELECT count(*) FROM pg_stat_activity WHERE client_port = ANY(%s) AND state <> 'idle'"
        busy, threads, began, cpu = [], [], time.monotonic(), sum(process.cpu_times()[:2])
        with self.database() as database:
            while time.monotonic() - began < seconds:
                busy.append(database.execute(query, [ports]).fetchall()[0][0])
                threads.append(process.num_threads())
                time.sleep(0.1)
        return Usage(max(threads), sum(busy) / len(busy), (sum(process.cpu_times()[:2]) - cpu) / seconds)


def family_of(child: Child) -> list[psutil.Process]:
    if child.process.poll() is not None:
        return []
    parent = psutil.Process(child.process.pid)
    return [parent, *parent.children(recursive=True)]


def send_signal(processes: list[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def running_cluster(*, workers: int, log: Path | None, fenced: bool = True, **settings: str) -> Iterator[Cluster]:
    """With default settings but for those given, whatever the shell's are."""
    ours = ("ANTHROPIC_", "RETINUE_", "DATABASE_URL", "REDIS_URL", "OTEL_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | settings
    with tempfile.TemporaryDirectory(prefix="retinue-benchmark-") as path:
        folder = DataFolder(Path(path))
        with folder.held(), Supervisor() as supervisor:
            env |= embedded.start_both(folder, supervisor)
            subprocess.run([*RETINUE, "migrate"], env=env, check=True)
            port, options, log = find_free_port(), {"env": env}, log or folder.path / "retinue.log"
            url = env["RETINUE_PUBLIC_URL"] = f"http://127.0.0.1:{port}"
            worker = [*RETINUE, "worker"] if fenced else UNFENCED_WORKER
            supervisor.start(
                Child("api", [*RETINUE, "api", "--port", str(port)], options, log),
                Child("sweeper", [*RETINUE, "sweeper"], options, log),
                *(Child("worker", worker, options, log) for _ in range(workers)),
            )
            operator = Client(url, env["RETINUE_OPERATOR_KEY"])
            supervisor.wait_until(operator.is_ready, "Retinue")
            superuser = embedded.make_superuser_url(folder, env["DATABASE_URL"])
            yield Cluster(operator, env["REDIS_URL"], superuser, supervisor)
