"""These tests use the test kit's own `retinue` fixture, on a server that starts from a migrated folder."""

import pytest

from retinue_client import Retinue
from retinue_client.testing import retinue  # noqa: F401
from tests.support.commands import Serving


@pytest.fixture(scope="package")
def retinue_operator(tmp_path_factory):
    with Serving(tmp_path_factory.mktemp("clients"), RETINUE_FAKE_MODEL="true") as serving:
        with Retinue(serving.url, serving.operator.key) as operator:
            yield operator
        assert "Traceback" not in serving.output


@pytest.fixture
def paid(retinue):  # noqa: F811
    """The refunds that the tool `refund` has paid. The agent `support` has that tool, and nobody serves it yet."""
    paid = []

    @retinue.tool(risk="high", access="write")
    def refund(order: str, cents: int) -> dict:
        """Refund a paid order."""
        paid.append((order, cents))
        return {"refunded": cents, "card": "4242"}

    retinue.register_tools()
    retinue.agents.create(name="support", instructions="Help.", tools=["refund"])
    return paid
