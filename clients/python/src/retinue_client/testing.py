"""Pytest fixtures: a real Retinue server with a scripted model, and a new tenant for each test.

The fixtures start `retinue serve --fake-model`. Set RETINUE_TEST_COMMAND if the `retinue` command is not on the path.
To use a server that is already running, set RETINUE_TEST_URL and RETINUE_TEST_OPERATOR_KEY.
"""

import os
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from retinue_client.client import Retinue

START_SECONDS = 600  # The first start on a machine downloads PostgreSQL and Valkey.

# The test server must never use the database, the cache or the keys of the application under test.
_PASSED_ON = ("PATH", "HOME", "USER", "LANG", "TMPDIR", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR")


class TenantClient(Retinue):
    """A client for a new tenant's first member, who is its admin, integrator, reviewer and auditor."""

    def __init__(self, operator: Retinue) -> None:
        slug = f"test-{secrets.token_hex(6)}"
        made = operator.tenants.create(
            name="Test", slug=slug, admin_email="admin@example.com", allowed_networks=["127.0.0.1/32", "::1/128"]
        )
        self.api_key, self.signing_secret = str(made.admin_key), str(made.signing_secret)
        super().__init__(operator.url, self.api_key)

    @cached_property
    def reviewer(self) -> Retinue:
        """A second person, since nobody may review a run that they started."""
        return self.add_person("reviewer")

    def add_person(self, *roles: Any, **fields: Any) -> Retinue:
        """Add a person with these roles and fields, such as `groups=["finance"]`, and return the person's client."""
        email = f"{secrets.token_hex(4)}@example.com"
        member = self.members.create(**{"kind": "person", "email": email, "roles": list(roles), **fields})
        return Retinue(self.url, str(self.invites.accept(token=str(member.invite_token)).api_key))


@pytest.fixture(scope="session")
def retinue_operator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Retinue]:
    """The operator's client, for a server that all tests share."""
    if url := os.environ.get("RETINUE_TEST_URL"):
        if not (key := os.environ.get("RETINUE_TEST_OPERATOR_KEY")):
            pytest.fail("RETINUE_TEST_URL also needs RETINUE_TEST_OPERATOR_KEY.", pytrace=False)
        with Retinue(url, key) as operator:
            yield operator
    else:
        with _serving(tmp_path_factory.mktemp("retinue")) as (url, key), Retinue(url, key) as operator:
            yield operator


@pytest.fixture
def retinue(retinue_operator: Retinue, monkeypatch: pytest.MonkeyPatch) -> Iterator[TenantClient]:
    """A client for a new tenant. During the test, any `Retinue()` with no arguments uses that tenant too."""
    with TenantClient(retinue_operator) as client:
        monkeypatch.setenv("RETINUE_URL", client.url)
        monkeypatch.setenv("RETINUE_API_KEY", client.api_key)
        yield client


@contextmanager
def _serving(folder: Path) -> Iterator[tuple[str, str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log, data = folder / "server.log", folder / "data"
    command = [*_find_command(), "serve", "--fake-model", "--port", str(port), "--data", str(data)]
    env = {name: value for name, value in os.environ.items() if name in _PASSED_ON or name.lower().endswith("_proxy")}
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            env=env | {"RETINUE_EMBEDDING_MODEL": "none"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        give_up_at = time.monotonic() + START_SECONDS
        while "Retinue is ready" not in log.read_text():
            if server.poll() is not None or time.monotonic() > give_up_at:
                pytest.fail(f"The Retinue server did not start:\n{log.read_text()[-4000:]}", pytrace=False)
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", (data / "operator.key").read_text()
    finally:
        server.terminate()
        server.wait()


def _find_command() -> list[str]:
    if given := os.environ.get("RETINUE_TEST_COMMAND"):
        return shlex.split(given)
    if found := shutil.which("retinue", path=Path(sys.executable).parent) or shutil.which("retinue"):
        return [found]
    pytest.fail(
        "The `retinue` fixture needs the server. Install the package `retinue`, or set RETINUE_TEST_COMMAND to its "
        "command, or set RETINUE_TEST_URL and RETINUE_TEST_OPERATOR_KEY.",
        pytrace=False,
    )
