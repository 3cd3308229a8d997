import secrets

import pytest

from tests.support.cast import Company

# A thousand tokens of output cost a cent, and the prompt is free, which keeps the sums plain.
PRICES = {"priced": {"input": "0", "output": "10", "cache_write": "0", "cache_read": "0"}}


@pytest.fixture
def add_provider(operator, model):
    """Every test's tenants share one operator, so each provider gets a name of its own."""

    def add_provider(server=model, **fields):
        given = {
            "name": f"house-{secrets.token_hex(4)}",
            "secret": server.key,
            "base_url": server.url,
            "prices": PRICES,
        }
        provider = operator.post("/operator/model-providers", **given | fields)
        return provider | {"path": f"/operator/model-providers/{provider['id']}"}

    return add_provider


@pytest.fixture
def house(add_provider):
    return add_provider()


@pytest.fixture
def acme(operator, house):
    """A tenant whose only provider is the operator's."""
    company = Company(operator)
    operator.patch(f"/tenants/{company.id}", model_providers=[house["name"]])
    return company


@pytest.fixture
def own_provider(acme, model):
    acme.admin.post("/credentials", name="own", value=model.key)
    return acme.admin.post("/model-providers", name="own", credential="own", base_url=model.url, prices=PRICES)
