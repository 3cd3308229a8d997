import pytest

from tests.support.cast import READ, REVIEWED_WRITE, Company
from tests.support.outside_agents import OutsideAgent


@pytest.fixture
def acme(operator):
    """A tenant with no model provider."""
    return Company(operator)


@pytest.fixture
def agent_with(acme, service):
    """Grants `support` one tool, `act`, and returns the holder of its key."""

    def agent_with(kind=READ, key=None, **fields):
        acme.agent(acme.tool(service.url, kind=kind, **fields))
        return OutsideAgent(acme, **key or {})

    return agent_with


@pytest.fixture
def payer(agent_with):
    return agent_with(REVIEWED_WRITE)
