"""Starts, restarts and stops the child processes of a local installation."""

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None

RESTART_PAUSE_SECONDS = 1


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    options: dict[str, Any]
    log: Path | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: float = 30
    process: subprocess.Popen[bytes] = field(init=False)
    started_at: float = field(init=False)

    def start(self) -> None:
        with ExitStack() as files:
            log = files.enter_context(self.log.open("ab")) if self.log else None
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log or subprocess.DEVNULL,  # Our own processes log to stderr.
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only the parent, which stops the children in order.
                preexec_fn=self._stop_with_parent,
                **self.options,
            )
        self.started_at = time.monotonic()

    def _stop_with_parent(self) -> None:
        if _prctl:
            _prctl(_PR_SET_PDEATHSIG, int(self.stop_signal))


def stop_together(children: Sequence[Child]) -> None:
    for child in children:
        child.process.send_signal(child.stop_signal)
    for child in children:
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):  # A second Ctrl-C kills the child at once.
            child.process.wait(child.stop_seconds)
        child.process.kill()
        child.process.wait()


class Supervisor(ExitStack):
    """Starts groups of child processes, restarts any child that dies, and on exit stops the groups in reverse order."""

    def __init__(self) -> None:
        super().__init__()
        self.children: list[Child] = []

    def start(self, *group: Child) -> None:
        started: list[Child] = []
        self.callback(stop_together, started)
        for child in group:
            child.start()
            started.append(child)
            self.children.append(child)

    def wait_until(self, is_ready: Callable[[], bool], what: str, seconds: float = 120) -> None:
        started_at = time.monotonic()
        while not is_ready():
            for child in self.children:
                if child.process.poll() is not None:
                    where = f" See {child.log}." if child.log else ""
                    raise click.ClickException(f"The {child.name} process stopped while starting.{where}")
            if (waited := time.monotonic() - started_at) > seconds:
                raise click.ClickException(f"{what} was not ready after {seconds:g} seconds.")
            time.sleep(min(0.05 + waited / 10, 0.25))  # Polling takes CPU from the processes that are starting.

    def watch(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            for child in self.children:
                code = child.process.poll()
                if code is not None and time.monotonic() - child.started_at > RESTART_PAUSE_SECONDS:
                    click.echo(f"The {child.name} process stopped (status {code}). Starting it again.", err=True)
                    child.start()
            time.sleep(0.1)
