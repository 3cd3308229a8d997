"""The `retinue` command as a user runs it: a process of its own, with all of its children."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from retinue.server.local.stack import RETINUE
from retinue.server.ports import find_free_port
from tests.support.cast import Caller
from tests.support.data_folders import copy_migrated
from tests.support.waiting import eventually


class Command:
    def __init__(self, *arguments, **env):
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*RETINUE, *map(str, arguments)],
            env=os.environ | env,
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.output)  # pytest shows it if the test fails.
        self.process.terminate()
        self.process.communicate(timeout=120)

    @property
    def output(self):
        return Path(self._output.name).read_text()

    def prints(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, 180)
        assert text in self.output
        return self

    def type(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def exit_status(self):
        return self.process.wait(180)

    def press_ctrl_c(self):
        self.process.send_signal(signal.SIGINT)
        return self.exit_status()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        """`api`, `worker`, `sweeper`, `postgres` or `valkey-server`; None while it is being restarted."""
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if name in (child.name(), *child.cmdline()[len(RETINUE) :]) and is_alive(child):
                    return child
        return None


class Serving(Command):
    def __init__(self, data, port=None, **env):
        self.data, self.port = data, port or find_free_port()
        if not (data / "postgres").exists():
            copy_migrated(data)
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__("serve", "--data", data, "--port", self.port, **env)

    def __enter__(self):
        try:
            return self.prints("Retinue is ready")
        except BaseException:
            self.__exit__()
            raise

    @property
    def operator(self):
        return Caller(self.url, (self.data / "operator.key").read_text())


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def refusal_of(*arguments, **env):
    """The one line that a command prints as it refuses to start."""
    with Command(*arguments, **env) as command:
        assert command.exit_status() == 1
        [line] = command.output.splitlines()
        return line
