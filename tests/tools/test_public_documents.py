"""Real OpenAPI documents, read in place from ../shared/data. `openapi-core` judges what is sent."""

import json
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
import yaml
from openapi_core import Config, OpenAPI
from openapi_core.testing import MockRequest
from werkzeug.datastructures import MultiDict

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.tools.models import ToolVersion
from retinue.tools.schemas import find_problem
from tests.support.cast import REPEATABLE_WRITE
from tests.support.examples import example_of
from tests.support.fakes import OWN_TOOLS

DATA = Path(__file__).parents[3] / "shared" / "data" / "openapi"
# How many operations each has, and the credential that it asks for.
DOCUMENTS = {
    "museum.yaml": (8, {"basic": {"username": "u"}}),
    "petstore.yaml": (19, {}),
    "twilio_verify_v2.json": (57, {"basic": {"username": "u"}}),
    "CheckoutService-v71.json": (28, {"header": "X-API-Key"}),
}
FILES = {"uploadFile": {"file": "shared/pet.png"}}

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="The public test data in ../shared/data is absent.")


def validator_of(text, url):
    text = text.replace('"oneOf"', '"anyOf"')  # Adyen's branches overlap.
    document = json.loads(text) if text.startswith("{") else yaml.load(text, yaml.CSafeLoader)
    for owner in (document, *document["paths"].values()):
        owner["servers"] = [{"url": url}]
    # One credential cannot meet both of the pet store's schemes.
    document["paths"].get("/store/inventory", {}).get("get", {}).pop("security", None)
    return OpenAPI.from_dict(document, config=Config(spec_validator_cls=None))


def as_openapi_request(request, url):
    target = urlsplit(request.target)
    return MockRequest(
        url,
        request.method,
        unquote(target.path),
        args=MultiDict(parse_qsl(target.query, keep_blank_values=True)),
        headers=dict(request.headers),
        data=request.body or None,
        content_type=request.headers.get("Content-Type", ""),
    )


def arguments_for(schema, fullness):
    tries = (example_of(schema, schema, Random(seed), fullness=fullness) for seed in range(50))
    return next(arguments for arguments in tries if not find_problem(arguments, schema))


@pytest.mark.filterwarnings("ignore:Unsupported scheme type")  # The validator does not check OAuth.
@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_operation_imports_and_its_calls_are_valid_against_the_document(acme, model, service, worker, name):
    (count, auth), text = DOCUMENTS[name], (DATA / name).read_text()
    acme.admin.post("/credentials", name="api", value="the-key")
    openapi = {"document": text, "base_url": service.url, "auth": {"credential": "api", **auth}}
    source = acme.admin.post("/tool-sources", name="api", openapi=openapi)
    assert (source["imported"], source["skipped"]) == (count, [])

    acme.admin.post("/tools/bulk/accept", source="api", **REPEATABLE_WRITE)
    acme.agent()
    acme.workspace("shared", {"agent": "support"})
    acme.admin.put_file("shared/pet.png", b"\x89PNG")
    acme.admin.post("/agents/support/grants", source="api", any_destination=True)  # The addresses are made up.
    acme.start()
    worker.drain()
    offered = model.requests[0]["tools"][: -len(OWN_TOOLS)]  # The stand-in would have refused a bad name or schema.
    assert (len(offered), "too large or too deep" in json.dumps(offered)) == (source["imported"], False)

    with tenant_scope(acme.id):  # These still have as keywords the patterns that a model reads as words.
        schemas = dict(ToolVersion.objects.values_list("model_name", "model_schema"))
    made = [
        calls(tool["name"]) | {"input": arguments_for(schemas[tool["name"]], fullness) | FILES.get(tool["name"], {})}
        for fullness in (0, 1)
        for tool in offered
    ]
    for first in range(0, len(made), 6):
        model.will(*made[first : first + 6])
    run = acme.start()
    worker.drain()
    assert [(call["tool_name"], call["note"]) for call in run.calls() if call["status"] != "succeeded"] == []
    validator = validator_of(text, service.url)
    for block, request in zip(made, service.received, strict=True):
        errors = list(validator.iter_request_errors(as_openapi_request(request, service.url)))
        assert not errors, (block["name"], request.target, request.body, [error.__cause__ or error for error in errors])


def test_the_validator_can_fail():
    validator = validator_of((DATA / "petstore.yaml").read_text(), "http://pets")
    wrong = MockRequest("http://pets", "POST", "/store/order", data=b'{"quantity": "many"}')
    assert list(validator.iter_request_errors(wrong))
