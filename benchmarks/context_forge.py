"""Starts IBM's ContextForge beside a benchmark's cluster, on the same PostgreSQL, with one MCP server behind it."""

import os
import secrets
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2

from benchmarks.cluster import Cluster
from retinue.server.local.processes import Child
from retinue.server.ports import find_free_port

ADMIN = "admin@example.com"


def start(cluster: Cluster, python: Path, upstream_url: str, folder: Path) -> tuple[str, str, str]:
    """Return the MCP URL, a token and the name of the upstream's tool. Only limits and secrets differ from defaults."""
    with cluster.database() as database:
        database.execute("CREATE DATABASE contextforge")
    secret, port = secrets.token_urlsafe(48), find_free_port()
    server_url = cluster.superuser_url.rpartition("/")[0].partition("://")[2]
    env = {
        "PATH": os.environ["PATH"],
        "DATABASE_URL": f"postgresql+psycopg://{server_url}/contextforge",
        "JWT_SECRET_KEY": secret,
        **{
            name: f"Aa1!{secrets.token_urlsafe(48)}"
            for name in (
                "AUTH_ENCRYPTION_SECRET",
                "PLATFORM_ADMIN_PASSWORD",
                "BASIC_AUTH_PASSWORD",
                "DEFAULT_USER_PASSWORD",
            )
        },
        "SSRF_ALLOW_LOCALHOST": "true",
        "RATE_LIMITING_ENABLED": "false",
        "TOOL_RATE_LIMIT": "1000000",
        "TOOL_CONCURRENT_LIMIT": "100",
    }
    command = [
        str(python),
        "-m",
        "uvicorn",
        "mcpgateway.main:app",
        "--host=127.0.0.1",
        f"--port={port}",
        "--no-access-log",
    ]
    cluster.supervisor.start(Child("ContextForge", command, {"env": env, "cwd": folder}, folder / "contextforge.log"))
    token_command = [str(python), "-m", "mcpgateway.utils.create_jwt_token", "-u", ADMIN, "--admin", "-s", secret]
    token = subprocess.run(
        token_command, env=env, cwd=folder, check=True, capture_output=True, text=True
    ).stdout.split()[-1]
    url = f"http://127.0.0.1:{port}"
    with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http:

        def is_ready() -> bool:
            with suppress(httpx2.TransportError):
                return http.get("/health").is_success
            return False

        cluster.wait_for(is_ready, "ContextForge", 300)
        http.post(
            "/gateways", json={"name": "shop", "url": upstream_url, "transport": "STREAMABLEHTTP"}
        ).raise_for_status()
        [tool] = http.get("/tools").raise_for_status().json()
    return f"{url}/mcp/", token, tool["name"]
