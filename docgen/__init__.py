"""Generates the manual's reference pages from the code, and builds the manual's site. Not part of the wheel."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
