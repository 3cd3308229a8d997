import pytest

from retinue.engine.connection_waits import end_due_waits
from tests.support.cast import READ
from tests.support.oauth import Provider


@pytest.fixture
def provider(acme, settings):
    settings.RETINUE_PUBLIC_URL = acme.url
    with Provider() as provider:
        yield provider


@pytest.fixture
def app(acme, provider):
    return provider.add_to(acme, scope="mail.read")


@pytest.fixture
def own_tool(acme, provider, app):
    """Makes a tool that acts as the run's user."""

    def own_tool(name="act", kind=READ, **fields):
        return acme.tool(f"{provider.url}/api", name, kind=kind, http={"auth": {"oauth_app": "Mail"}}, **fields)

    return own_tool


@pytest.fixture
def connected(acme, provider, app):
    """Stores tokens for a user, whose account has the same name."""
    return lambda user, **fields: acme.integrator.post(
        "/connections", app="Mail", user=user, **provider.issue(user) | fields
    )


@pytest.fixture
def goes_on(worker):
    def goes_on():
        end_due_waits()
        worker.drain()

    return goes_on
