"""What is generated from the code must keep up with it."""

import json
from pathlib import Path

from django.core.management import call_command
from drf_spectacular.drainage import GENERATOR_STATS
from openapi_spec_validator import validate

from retinue.server.openapi import document

ROOT = Path(__file__).parents[1]


def test_no_migration_is_missing(django_db_setup):
    call_command("makemigrations", "--check", "--dry-run")


def test_djangos_own_checks_pass(django_db_setup):
    call_command("check", "--database=default", "--fail-level=WARNING")


def test_the_openapi_file_is_valid_and_up_to_date():
    assert (ROOT / "docs/openapi.json").read_text() == document(), "Run `./dev openapi > docs/openapi.json`."
    validate(json.loads(document()))
    assert not GENERATOR_STATS, "The generator had to guess: see its warnings."
