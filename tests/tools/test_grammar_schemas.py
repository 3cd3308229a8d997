"""llama.cpp compiles each tool's schema into a grammar, and refuses the whole request if one does not compile."""

import json
import re

import pytest

from retinue.demo.fake_model import calls
from retinue.tools import grammar_schemas


def test_every_offered_schema_compiles_and_the_original_still_validates(acme, model, service, plays):
    code = {"type": "string", "description": "A code.", "pattern": r"\d-\d"}
    schema = {
        "properties": {"code": {"$ref": "#/$defs/code"}, "pattern": {"type": "string", "maxLength": 65_536}},
        "$defs": {"code": code},
    }
    builtins = ["files", "memory", "platform"]
    acme.agent(acme.tool(service.url, input_schema=schema), builtins=builtins, output_schema={"anyOf": [code, {}]})

    run = plays(calls("act", code="none"), calls("act", code="A 1-2"), calls("ask_user", question=" "))

    offered = json.dumps(model.requests[0]["tools"])
    patterns = re.findall(r'"pattern": "(.*?)"', offered)
    assert [pattern for pattern in patterns if not re.fullmatch(r"\^[^\\]*\$", pattern)] == []
    assert max(map(int, re.findall(r'"(?:min|max)(?:Length|Items)": (\d+)', offered))) < 2000
    assert r"A code. Must match the regular expression /\\d-\\d/." in offered
    assert '"pattern": {"type": "string", "description": "At most 65,536 characters."}' in offered
    assert [request.json() for request in service.received] == [{"code": "A 1-2"}]
    assert (run["status"], "This call had no effect" in model.told()) == ("completed", True)


@pytest.mark.parametrize(
    ("pattern", "is_kept"),
    [
        ("^VA[0-9a-fA-F]{32}$", True),
        ("^[A-Z]-[0-9]+$", True),
        *((pattern, False) for pattern in ("[a-z]+", "^a", r"^\S+$", "^a$|^b$", "^(?!x).*$", "^a{1,5000}$", "^a+?$")),
    ],
)
def test_only_a_simple_anchored_pattern_stays_a_keyword(pattern, is_kept):
    assert ("pattern" in grammar_schemas.adapt({"items": {"pattern": pattern}})["items"]) == is_kept
