"""A throwaway Retinue with one tenant, and a stand-in for the model."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from retinue.demo.fake_model import Answer, FakeModel
from retinue.demo.fake_model_rules import Body
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response
from retinue.server.local.stack import running_stack
from retinue.server.ports import find_free_port

REVIEWER_PASSWORD = "a kettle for every kitchen"


class Api:
    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        headers = {"Authorization": f"Bearer {key}"}
        self._http = httpx2.Client(base_url=f"{url}/v1", headers=headers, timeout=90, trust_env=False)

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        if (response := self._http.request(method, path, **options)).is_error:
            raise SystemExit(f"{method} /v1{path} was refused: {response.text}")
        return response

    def get(self, path: str, /, **query: Any) -> Any:
        return self.send("GET", path, params=query).json()

    def post(self, path: str, /, **body: Any) -> Any:
        return self.send("POST", path, json=body).json()

    def settled(self, run: dict[str, Any]) -> Any:
        """The run, once it has ended or waits for someone."""
        while (run := self.get(f"/runs/{run['id']}", wait=60))["status"] in ("queued", "running"):
            pass
        return run


class Recorder(LoopbackServer):
    """A system of the tenant's, which only keeps what it gets."""

    def __init__(self) -> None:
        self.received: list[Request] = []

    def answer(self, request: Request) -> Response:
        self.received.append(request)
        return json_response({"ok": True})


@dataclass(frozen=True)
class Stage:
    admin: Api  # Has every role.
    reviewer: Api


@contextmanager
def installation(script: Callable[[Body], Answer], *, shell: bool = True) -> Iterator[tuple[Api, FakeModel]]:
    """Yield the operator's API of a server with no tenant, and the model's stand-in."""
    print("The model is a scripted stand-in, not Claude.\n")
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("DATABASE_URL", "REDIS_URL", "RETINUE_"))
    }
    environment |= {"RETINUE_SANDBOX_TOOLCHAIN": "/" if shell else "", "RETINUE_EMBEDDING_MODEL": "none"}
    with (
        tempfile.TemporaryDirectory(prefix="retinue-example-") as data,
        FakeModel(script) as model,
        running_stack(Path(data), "127.0.0.1", find_free_port(), environment=environment) as stack,
    ):
        yield Api(stack.url, stack.operator_key), model


@contextmanager
def stage(script: Callable[[Body], Answer], *, shell: bool = True) -> Iterator[Stage]:
    with installation(script, shell=shell) as (operator, model):
        tenant = operator.post(
            "/tenants",
            name="Example",
            slug="example",
            admin_email="admin@example.com",
            allowed_networks=["127.0.0.1/32"],
        )
        admin = Api(operator.url, tenant["admin_key"])
        admin.post("/credentials", name="model", value=model.key)
        admin.post("/model-providers", name="model", credential="model", base_url=model.url)
        yield Stage(admin, add_reviewer(admin, "reviewer@example.com"))


def add_reviewer(admin: Api, email: str) -> Api:
    invited = admin.post("/members", kind="person", email=email, roles=["reviewer"])
    joined = admin.post("/invites/accept", token=invited["invite_token"], password=REVIEWER_PASSWORD)
    return Api(admin.url, joined["api_key"])
