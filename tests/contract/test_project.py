"""What is generated from the code must keep up with it."""

import ast
import json
import re
from pathlib import Path

import yaml
from django.conf import settings
from django.core.management import call_command
from drf_spectacular.drainage import GENERATOR_STATS
from openapi_spec_validator import validate

from retinue.core.api.schema import render_document
from retinue.server import cli, startup
from retinue.server.ports import find_free_port

ROOT = Path(__file__).parents[2]


def test_no_migration_is_missing(django_db_setup):
    call_command("makemigrations", "--check", "--dry-run")


def test_djangos_own_checks_pass(django_db_setup):
    call_command("check", "--database=default", "--fail-level=WARNING")


def test_only_the_engine_changes_a_runs_status():
    def sets_status(node):
        targets = [part for target in getattr(node, "targets", ()) for part in ast.walk(target)]
        is_assigned = any(isinstance(part, ast.Attribute) and part.attr == "status" for part in targets)
        is_updated = isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("update", "create")
        return (is_assigned or is_updated) and re.search(r"status[^=]*= ?\(?RunStatus|^run\.status", ast.unparse(node))

    sources = (ROOT / "retinue").rglob("*.py")
    changing = [path for path in sources if any(map(sets_status, ast.walk(ast.parse(path.read_text()))))]
    assert {path.parent.name for path in changing} == {"engine"}


def test_the_openapi_file_is_valid_and_up_to_date():
    assert (ROOT / "docs/openapi.json").read_text() == render_document(), "Run `./dev docs`."
    validate(json.loads(render_document()))
    assert not GENERATOR_STATS, "The generator had to guess: see its warnings."


def test_compose_passes_settings_on_keeps_the_owners_password_back_and_waits_for_calls():
    services = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
    for service in map(services.get, ("api", "worker", "sweeper")):
        given = service["environment"]
        assert (service["env_file"][0]["path"], "FORWARDED_ALLOW_IPS" in given) == (".env", True)
        assert given["POSTGRES_PASSWORD"] == given["RETINUE_OWNER_PASSWORD"] == ""
        minutes = int(re.search(r"(\d+)m}", service["stop_grace_period"])[1])
        assert 60 * minutes > settings.RETINUE_MODEL_TIMEOUT_SECONDS


def test_the_api_keeps_an_idle_connection_for_longer_than_a_load_balancer_does(monkeypatch):
    options = {}
    monkeypatch.setattr("uvicorn.run", lambda _, **given: options.update(given))
    for step in ("check", "begin_telemetry", "begin_loading_embeddings"):
        monkeypatch.setattr(startup, step, lambda *_: None)
    cli.api.callback("127.0.0.1", find_free_port())
    assert options["timeout_keep_alive"] > 600
