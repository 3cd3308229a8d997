import secrets
import threading
from copy import deepcopy

import pytest

from retinue.core import yamltext
from retinue.hosting.advancing import advance_rollouts
from tests.support.cast import Caller, Company

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}, "cents": {"type": "integer"}}}


def make_tool(name, **fields):
    http = {"method": "POST", "url": "${{ shop_url }}/" + name, "auth": {"credential": "shop"}}
    effects = {"risk": "low", "side_effects": {"access": "write", "reversible": True}}
    return {"name": name, "description": "Acts.", "input_schema": SCHEMA, "http": http} | effects | fields


FIRST = {
    "tools": [make_tool("look_up", side_effects={"access": "read"}), make_tool("refund")],
    "agents": [
        {
            "name": "support",
            "instructions": "Help the customers of ${{ company }}.",
            "tools": ["look_up", "refund"],
            "limits": {"max_steps": 20},
        }
    ],
    "policies": [{"name": "large", "tool": "refund", "when": "args.cents > 500", "gate": "confirm"}],
    "variables": {"company": "our shop"},
}


class Customer(Company):
    def __init__(self, operator, created):
        self.operator, self.url, self.created = operator, operator.url, created
        self.id, self.slug = created["id"], created["slug"]
        self.founder = Caller(self.url, created["admin_key"], created["admin"])

    def export(self):
        """The configuration by section and name."""
        sections = yamltext.loads(self.founder.send("GET", "/manifest").text)
        return {section: {one["name"]: one for one in some} for section, some in sections.items()}

    @property
    def version(self):
        return self.founder.get("/tenant/template")["version"]

    def events(self, type):
        return self.founder.list("/audit-events", type=type)

    def grant_path(self, tool):
        tool_id = self.founder.get(f"/tools/{tool}")["id"]
        [grant] = [one for one in self.founder.list("/agents/support/grants") if one["tool"] == tool_id]
        return f"/agents/support/grants/{grant['id']}"


class Vendor:
    """The operator with one template. Change `manifest`, and then `publish` or `release` it."""

    def __init__(self, operator, shop_url):
        self.operator, self.shop_url, self.manifest = operator, shop_url, deepcopy(FIRST)
        self.name = f"desk-{secrets.token_hex(4)}"
        self.path = f"/templates/{self.name}"
        operator.post("/templates", name=self.name, manifest=yamltext.dumps(self.manifest))

    @property
    def agent(self):
        return self.manifest["agents"][0]

    def describe_customer(self, **fields):
        return {
            "name": "Customer",
            "slug": f"c-{secrets.token_hex(6)}",
            "admin_email": "admin@example.com",
            "allowed_networks": ["127.0.0.1/32"],
            "template": self.name,
            "variables": {"shop_url": self.shop_url},
            "credentials": {"shop": "the-shop-key"},
        } | fields

    def sign_up(self, **fields):
        return Customer(self.operator, self.operator.post("/tenants", **self.describe_customer(**fields)))

    def publish(self):
        return self.operator.patch(self.path, manifest=yamltext.dumps(self.manifest))

    def roll_out(self, **body):
        return self.sweep(self.operator.post(f"{self.path}/rollouts", **body or {"percent": 100}))

    def release(self):
        self.publish()
        return self.roll_out()

    def take_back(self, rollout):
        return self.sweep(self.operator.post(f"/template-rollouts/{rollout['id']}/take-back"))

    def retry(self, rollout):
        return self.sweep(self.operator.post(f"/template-rollouts/{rollout['id']}/retry"))

    def sweep(self, rollout):
        advance_rollouts(threading.Event())
        found = self.operator.get(f"/template-rollouts/{rollout['id']}")
        return found | {"counts": {name: count for name, count in found["counts"].items() if count and name != "total"}}


@pytest.fixture
def vendor(operator, service, monkeypatch):
    monkeypatch.setattr("retinue.hosting.advancing.REST_FACTOR", 0)
    return Vendor(operator, service.url)
