"""The recurring cast: a company, and one caller for each role."""

import json
import secrets
import time
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import quote

import httpx2

from retinue.audit import sealer
from retinue.core.scope import tenant_scope

PATIENCE_SECONDS = 90

_http = httpx2.Client(
    trust_env=False, timeout=PATIENCE_SECONDS, limits=httpx2.Limits(max_connections=None, keepalive_expiry=1)
)

READ = {"risk": "low", "side_effects": {"access": "read"}}
ALLOWED_WRITE = {"risk": "low", "side_effects": {"access": "write", "reversible": True}}
REPEATABLE_WRITE = {"risk": "low", "side_effects": {"access": "write", "reversible": True, "repeatable": True}}
IDEMPOTENT_WRITE = {"risk": "low", "side_effects": {"access": "write", "reversible": True, "idempotent": True}}
CONFIRMED_WRITE = {"risk": "low", "side_effects": {"access": "write"}}
REVIEWED_WRITE = {"risk": "high", "side_effects": {"access": "write"}}


class Caller:
    """`get`, `post`, `patch` and `delete` insist on success and give the body. `send` gives the response."""

    def __init__(self, url, key=None, id=None):
        self.url, self.key, self.id = url, key, id
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def send(self, method, path, body=None, *, headers=None, **options):
        if body is not None:
            options["content"] = json.dumps(body)  # Escaped, so that it can carry a lone surrogate.
        return _http.request(method, f"{self.url}/v1{path}", headers=self.headers | (headers or {}), **options)

    def get(self, path, /, **params):
        return _body_of(self.send("GET", path, params=params))

    def post(self, path, /, **body):
        return _body_of(self.send("POST", path, body))

    def patch(self, path, /, **body):
        return _body_of(self.send("PATCH", path, body))

    def delete(self, path):
        assert self.send("DELETE", path).status_code == 204

    def list(self, path, /, **params):
        page = self.get(path, **params)
        rest = self.list(path, **params | {"cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return page["data"] + rest

    def refused(self, method, path, /, **body):
        """The first error, with the response's status added."""
        response = self.send(method, path, body if method in ("POST", "PATCH") else None)
        assert 400 <= response.status_code < 500, response.text
        return {"status": response.status_code, **response.json()["errors"][0]}

    def put_file(self, path, content, **params):
        """`path` starts with its workspace, as an agent's does."""
        return _body_of(self.send("PUT", route_of(path), content=content, params=params))

    def file(self, path, **params):
        response = self.send("GET", route_of(path), params=params)
        assert response.status_code == 200, response.text
        return response.content

    def inbox(self):
        return self.list("/approvals", status="pending")[::-1]

    def approves(self, approval, **body):
        return self.post(f"/approvals/{approval['id']}/approve", **body)

    def rejects(self, approval, **body):
        return self.post(f"/approvals/{approval['id']}/reject", **body)

    @contextmanager
    def stream(self, run, **headers):
        """The frames of a run's stream, as dicts of their fields, from the moment that it is open."""
        headers = self.headers | headers | {"Accept": "text/event-stream"}
        with _http.stream("GET", f"{self.url}/v1/runs/{run.id}/events", headers=headers) as response:
            assert response.status_code == 200
            assert response.headers["X-Accel-Buffering"] == "no"
            lines = response.iter_lines()
            assert next(lines) == ": open"
            yield _frames(lines)


def route_of(path):
    workspace, _, within = path.partition("/")
    return f"/workspaces/{workspace}/files/{quote(within)}"


def _frames(lines):
    frame, last_frame_at = {}, time.monotonic()
    for line in lines:
        # Heartbeats keep the connection from timing out, so a stream that never closes would hang its test.
        assert line != ": heartbeat" or time.monotonic() - last_frame_at < PATIENCE_SECONDS, "Only heartbeats came."
        if line and not line.startswith(":"):
            name, _, value = line.partition(": ")
            frame[name] = json.loads(value) if name == "data" else value
        elif frame:
            yield frame
            frame, last_frame_at = {}, time.monotonic()


def _body_of(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()


class Company:
    def __init__(self, operator, model=None):
        self.operator, self.url = operator, operator.url
        self.created = operator.post(
            "/tenants",
            name="Acme",
            slug=f"t-{secrets.token_hex(6)}",
            admin_email="founder@example.com",
            allowed_networks=["127.0.0.1/32"],
        )
        self.id = self.created["id"]
        self.founder = Caller(self.url, self.created["admin_key"], self.created["admin"])  # Has all four roles.
        if model:
            self.founder.post("/credentials", name="model", value=model.key)
            self.provider = self.founder.post("/model-providers", name="model", credential="model", base_url=model.url)

    def person(self, *roles, **fields):
        email = f"{secrets.token_hex(4)}@example.com"
        member = self.founder.post("/members", kind="person", email=email, roles=roles, **fields)
        joined = Caller(self.url).post("/invites/accept", token=member["invite_token"])
        return Caller(self.url, joined["api_key"], member["id"])

    def service(self, *roles, **key_fields):
        member = self.founder.post("/members", kind="service", name="Back end", roles=roles)
        key = self.founder.post("/api-keys", name="key", member=member["id"], **key_fields)
        return Caller(self.url, key["secret"], member["id"])

    admin = cached_property(lambda self: self.person("admin"))
    integrator = cached_property(lambda self: self.person("integrator"))
    reviewer = cached_property(lambda self: self.person("reviewer"))
    auditor = cached_property(lambda self: self.person("auditor"))

    def seal(self):
        """What the sweeper does twice a second."""
        with tenant_scope(self.id):
            sealer.seal_now()

    def open_shop(self, shop):
        self.founder.post("/credentials", name="shop", value=shop.key)
        return self.agent(*(self.founder.post("/tools", **tool) for tool in shop.tools("shop")))

    def tool(self, url, name="act", *, method="POST", http=None, kind=READ, **fields):
        definition = {
            "name": name,
            "description": "Does something.",
            "input_schema": {"type": "object", "additionalProperties": True},
            "http": {"method": method, "url": url, **(http or {})},
        }
        return self.founder.post("/tools", **definition | kind | fields)

    def agent(self, *tools, name="support", **fields):
        return self.founder.post("/agents", name=name, instructions="Help.", tools=[t["id"] for t in tools], **fields)

    def workspace(self, name="shared", *grants):
        workspace = self.founder.post("/workspaces", name=name)
        for grant in grants:
            self.founder.post(f"/workspaces/{name}/grants", **{"access": "write"} | grant)
        return workspace

    def rubric(self, name="quality", **fields):
        criteria = [
            {"name": "works", "description": "It does what was asked.", "threshold": 7, "weight": 3},
            {"name": "tidy", "description": "It is easy to read.", "threshold": 5},
        ]
        return self.founder.post("/rubrics", name=name, criteria=criteria, **fields)

    def start(self, input="Please refund order A-17.", *, agent="support", by=None, **fields):
        response = (by or self.integrator).send("POST", "/runs", {"agent": agent, "input": input, **fields})
        assert response.status_code == 202, response.text
        return RunHandle(self.founder, response.json()["id"])


class RunHandle:
    """`run["status"]` reads the run afresh."""

    def __init__(self, reader, id):
        self.reader, self.id, self.path = reader, id, f"/runs/{id}"

    def __getitem__(self, field):
        return self.reader.get(self.path)[field]

    def state(self, **params):
        run = self.reader.get(self.path, **params)
        return run["status"], run["stop_reason"]

    def calls(self):
        return self.reader.list(f"{self.path}/tool-calls")

    def call_statuses(self):
        return [call["status"] for call in self.calls()]

    def events(self, type=None):
        return self.reader.list(f"{self.path}/events", **({"type": type} if type else {}))

    def event_types(self):
        return [event["type"] for event in self.events()]
