"""Retinue as a peer of the peer benchmark, whose Python runs this. It is driven over REST, with default settings."""

import os
import secrets
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
import psycopg

ARGUMENTS = {"run": {"type": "string"}, "step": {"type": "integer"}, "risky": {"type": "boolean"}}


class Impl:
    def __init__(self, variant: str) -> None:
        retinue, port, operator_key = os.environ["BENCH_RETINUE"], os.environ["BENCH_PORT"], secrets.token_hex(16)
        self.env = env = os.environ | {
            "DATABASE_URL": _ordinary_role_in(os.environ["BENCH_PG"]),
            "REDIS_URL": os.environ["BENCH_REDIS"],
            "RETINUE_SECRET_KEY": secrets.token_hex(16),
            "RETINUE_OPERATOR_KEY": operator_key,
            "RETINUE_FILE_STORAGE": str(Path("files").resolve()),
        }
        subprocess.run([retinue, "migrate"], env=env, check=True)
        roles = (["api", "--port", port], ["worker"], ["sweeper"])
        self.processes = [subprocess.Popen([retinue, *role], env=env) for role in roles]
        self.http = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
        while not self._is_ready():
            time.sleep(0.2)
        self._set_up(operator_key, os.environ["BENCH_STANDIN"])

    def pids(self) -> list[int]:
        return [process.pid for process in self.processes]

    def add_worker(self) -> None:
        self.processes.append(subprocess.Popen(self.processes[1].args, env=self.env))

    def start(self, job: Any) -> str | None:
        return self._once_settled(self._post("/runs", agent="agent", input=job.prompt)["id"])

    def approve(self, run: str, ticket: str) -> None:
        self._once_settled(self._post(f"/approvals/{ticket}/approve")["run"])

    def _set_up(self, operator_key: str, standin: str) -> None:
        self.key = operator_key
        tenant = {"name": "Bench", "slug": "bench", "admin_email": "admin@example.com"}
        self.key = self._post("/tenants", **tenant, allowed_networks=["127.0.0.1/32"])["admin_key"]
        self._post("/credentials", name="model", value="the-stand-in-takes-any-key")
        self._post("/model-providers", name="model", credential="model", base_url=standin)
        self._post(
            "/tools",
            name="act",
            description="Do one step.",
            input_schema={"type": "object", "properties": ARGUMENTS, "required": list(ARGUMENTS)},
            http={"method": "POST", "url": f"{standin}/tool"},
            risk="low",
            side_effects={"access": "write", "reversible": True, "idempotent": True},
        )
        self._post("/policies", name="Risky", tool="act", when="args.risky", gate="confirm")
        terms = {"tools": ["act"], "completion": "end_turn", "limits": {"max_steps": 1000}}
        self._post("/agents", name="agent", instructions="Act.", **terms)

    def _once_settled(self, run_id: str) -> str | None:
        run = self._send("GET", f"/runs/{run_id}?wait=60")
        if run["status"] not in ("completed", "waiting_for_approval"):
            raise RuntimeError(f"The run is {run['status']}: {run['stop_detail']}")
        return next((str(one["id"]) for one in run["waiting_on"]), None)

    def _post(self, path: str, /, **body: Any) -> Any:
        return self._send("POST", path, json=body)

    def _send(self, method: str, path: str, **options: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.key}"}
        return self.http.request(method, f"/v1{path}", headers=headers, **options).raise_for_status().json()

    def _is_ready(self) -> bool:
        with suppress(httpx2.TransportError):
            return self.http.get("/readyz").is_success
        return False


def _ordinary_role_in(superuser_url: str) -> str:
    """Retinue refuses a role that gets round row-level security."""
    parts, password = urlsplit(superuser_url), secrets.token_hex(16)
    name = parts.path[1:]
    with psycopg.connect(superuser_url, autocommit=True) as database:
        database.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
        database.execute(f"ALTER DATABASE {name} OWNER TO {name}")
    return f"postgresql://{name}:{password}@{parts.hostname}:{parts.port}/{name}"
