from contextlib import ExitStack

import pytest

from tests.support.cast import ALLOWED_WRITE


@pytest.fixture
def serve():
    """Starts a provider's stand-in. The test fails if the stand-in has refused a request that nobody looked at."""
    servers = []

    def serve(kind):
        servers.append(stack.enter_context(kind()))
        return servers[-1]

    with ExitStack() as stack:
        yield serve
    assert [refusal for server in servers for refusal in server.refusals] == []


@pytest.fixture
def connect(acme, service, serve):
    """Registers a stand-in as the provider `cloud`, with an agent whose one tool would be sent at once."""

    def connect(kind, agent=None, **fields):
        cloud = serve(kind)
        cloud.register(acme, **fields)
        acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE), provider="cloud", **agent or {})
        return cloud

    return connect
