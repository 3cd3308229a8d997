import json

import pytest

from retinue.demo.fake_model import calls
from tests.support.cast import ALLOWED_WRITE
from tests.support.openapi import document


@pytest.fixture
def imports(acme, service):
    def imports(given, name="api", select=None, **settings):
        text = given if isinstance(given, str) else json.dumps(given)
        openapi = {"document": text, "base_url": service.url, **settings}
        return acme.admin.post("/tool-sources", name=name, openapi=openapi, select=select)

    return imports


@pytest.fixture
def calls_act(acme, model, service, worker):
    """Calls the imported tool `act`. Gives the request that it made, or else what the model is told."""

    def calls_act(arguments, files=()):
        acme.agent(acme.admin.post("/tools/act/accept", **ALLOWED_WRITE))
        acme.workspace("shared", {"agent": "support"}) if files else None
        for name, data in dict(files).items():
            acme.admin.put_file(f"shared/{name}", data)
        model.will(calls("act") | {"input": arguments})
        acme.start()
        worker.drain()
        return service.received[0] if service.received else model.told()

    return calls_act


@pytest.fixture
def sends(imports, calls_act):
    """The request that one operation makes of these arguments, or else what the model is told."""

    def sends(operation, arguments, *, path="/x", method="post", files=(), **more):
        assert imports(document({path: {method: {"operationId": "act", **operation}}}, **more))["skipped"] == []
        return calls_act(arguments, files)

    return sends
