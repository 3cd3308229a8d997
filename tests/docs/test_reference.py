"""The generated reference pages agree with the code."""

import ast
import re

import pytest

from docgen import ROOT
from docgen.pages import statuses
from docgen.reference import render_pages
from retinue.audit.event_types import EVENT_TYPES, SECTIONS
from retinue.server.variables import VARIABLES


def test_the_generated_pages_are_up_to_date():
    for path, text in render_pages().items():
        assert path.read_text() == text, f"{path.name} is stale. Run `./dev docs`."


def test_the_declared_variables_are_the_ones_that_the_code_reads():
    sources = [path for path in (ROOT / "retinue").rglob("*.py") if path != ROOT / "retinue/server/variables.py"]
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_text())))
    strings = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    read = set(filter(re.compile("RETINUE_[A-Z0-9_]+").fullmatch, strings))
    read |= set(re.findall(r"\$\{(RETINUE_\w+)", (ROOT / "docker-compose.yml").read_text()))
    assert read == {name for name in VARIABLES if name.startswith("RETINUE_")}, "See retinue/server/variables.py."


def test_no_event_type_is_listed_twice():
    listed = [name for section in SECTIONS for entry in section.entries for name in entry.types.split()]
    assert sorted(listed) == sorted(EVENT_TYPES)


@pytest.mark.parametrize("values", [["open", "closed", "lost"], ["open"]])
def test_a_status_that_is_added_or_removed_stops_the_generator(values):
    with pytest.raises(ValueError, match="Door statuses"):
        statuses.describe("Door statuses", values, {"open": "The door is open.", "closed": "The door is closed."})
