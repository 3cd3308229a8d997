"""Generates the types and the methods of both clients from `docs/openapi.json`. Run it with `./dev docs`."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "`./dev docs` generates this file from {}. Do not edit it."
