"""An installation as docs/guides/deploy.md has it: servers of its own, and each process started by itself."""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx2

from retinue.server.local import embedded
from retinue.server.local.binaries import install_binaries
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Child, Supervisor, stop_together
from retinue.server.local.stack import RETINUE
from retinue.server.ports import find_free_port
from tests.support import clients


def answers(url):
    with suppress(httpx2.TransportError):
        return clients.get(url).is_success
    return False


class Installation:
    def __init__(self, folder, supervisor, program):
        self.folder, self.supervisor, self.program = folder, supervisor, program
        self.log = folder.path / "retinue.log"
        self.log.touch()
        self.env = embedded.start_both(folder, supervisor) | {"RETINUE_EMBEDDING_MODEL": "none"}
        self._owner = {"RETINUE_OWNER_DATABASE_URL": self.env.pop("RETINUE_OWNER_DATABASE_URL")}
        self._superuser = embedded.make_superuser_url(folder, self.env["DATABASE_URL"]).rpartition("/")[0]

    def migrate(self):
        subprocess.run([*self.program, "migrate"], env=self._with(self._owner), check=True)

    def run(self, *arguments):
        """The output of one of Retinue's commands."""
        command = [*self.program, *arguments]
        return subprocess.run(command, env=self._with({}), stdout=subprocess.PIPE, text=True, check=True).stdout

    def stop_processes(self):
        ours = [child for child in self.supervisor.children if child.name in ("api", "worker", "sweeper")]
        stop_together(ours)
        self.supervisor.children = [child for child in self.supervisor.children if child not in ours]

    def start(self, name, *arguments):
        """Nothing starts it again when it dies."""
        child = Child(name, [*self.program, name, *arguments], {"env": self._with({})}, self.log)
        self.supervisor.start(child)
        return child.process

    def start_api(self):
        port = find_free_port()
        self.start("api", "--port", str(port))
        return f"http://127.0.0.1:{port}"

    def wait_for(self, url):
        self.supervisor.wait_until(lambda: answers(url), url)

    def as_superuser(self, program, *arguments, input=None, database="retinue"):
        """The output of one of PostgreSQL's programs."""
        command = [install_binaries() / program, *arguments, "--dbname", f"{self._superuser}/{database}"]
        return subprocess.run(command, input=input, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    def errors(self):
        return [line for line in self.log.read_text().splitlines() if '"ERROR"' in line or "Traceback" in line]

    def _with(self, more):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RETINUE_", "PG"))}
        return inherited | self.env | more


@contextmanager
def installation(path, program=RETINUE):
    folder = DataFolder(path)
    with folder.held(), Supervisor() as supervisor:
        site = Installation(folder, supervisor, program)
        try:
            yield site
        except BaseException:
            print(site.log.read_text())
            raise
