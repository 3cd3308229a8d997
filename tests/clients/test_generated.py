"""The clients' generated code must keep up with the OpenAPI document, and with the asynchronous source."""

import os

import pytest

from clientgen import python, typescript
from clientgen.operations import load_document


@pytest.mark.parametrize("language", [python, typescript], ids=["python", "typescript"])
def test_the_generated_code_is_up_to_date(language):
    if language is typescript and not (typescript.TOOLS.exists() or os.environ.get("CI_REQUIRES_CLIENTS")):
        pytest.skip("`.ci/run` installs the TypeScript client's tools.")
    generated = language.generate(load_document())
    stored = {path: path.read_text() for path in language.OUTPUT.rglob("*") if path.suffix in (".py", ".ts")}
    stale = [path.name for path in generated.keys() | stored.keys() if generated.get(path) != stored.get(path)]
    assert not stale, "Run `./dev docs`."
