"""Sets up the demo's tenant, through the same REST API that anyone would use."""

import secrets
from dataclasses import dataclass
from typing import Any

import httpx2
from click import ClickException

from retinue.demo.shop import Shop

ADMIN, REVIEWER = "admin@example.com", "reviewer@example.com"
INSTRUCTIONS = (
    "You are a shop's support agent. Look an order up before you act on it. If goods arrived damaged, "
    "refund what is left of the payment. Your output is a short, kind reply to the customer."
)
HELPDESK_INSTRUCTIONS = "You answer a shop's tickets by mail. Your output says in one sentence what you did."
PREVIEW = {
    "tool": "look_up_order",
    "arguments": {"order": "args.order"},
    "require": "args.cents <= preview.paid_cents - preview.refunded_cents",
    "watch": "preview.refunded_cents",
}


@dataclass(frozen=True)
class ApiClient:
    url: str
    key: str

    def connect(self) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {self.key}"}
        return httpx2.Client(base_url=f"{self.url}/v1", headers=headers, timeout=60, trust_env=False)

    def post(self, path: str, **body: Any) -> Any:
        with self.connect() as session:
            response = session.post(path, json=body)
        if response.is_error:
            raise ClickException(f"POST /v1{path} was refused: {response.json()['errors'][0]['detail']}")
        return response.json()


@dataclass(frozen=True)
class Company:
    admin: ApiClient
    reviewer: ApiClient
    slug: str
    password: str  # The password of both members.


def set_up(operator: ApiClient, shop: Shop, *, model_url: str | None, model_key: str) -> Company:
    slug = f"demo-{secrets.token_hex(3)}"
    tenant = operator.post(
        "/tenants", name="Demo shop", slug=slug, admin_email=ADMIN, allowed_networks=["127.0.0.1/32"]
    )
    admin = ApiClient(operator.url, tenant["admin_key"])
    admin.post("/credentials", name="model", value=model_key)
    admin.post("/model-providers", name="model", credential="model", **({"base_url": model_url} if model_url else {}))
    admin.post("/credentials", name="shop", value=shop.key)
    look_up, refund = shop.tools("shop")
    tools = [admin.post("/tools", **tool)["id"] for tool in (look_up, refund | {"preview": PREVIEW})]
    admin.post("/agents", name="support", instructions=INSTRUCTIONS, tools=tools, limits={"max_steps": 8})
    tools = [look_up["name"], *(admin.post("/tools", **tool)["name"] for tool in shop.mail_tools("shop"))]
    admin.post("/agents", name="helpdesk", instructions=HELPDESK_INSTRUCTIONS, tools=tools, limits={"max_steps": 8})
    invited = admin.post("/members", kind="person", email=REVIEWER, roles=["reviewer"])
    password = "-".join(secrets.token_hex(2) for _ in range(4))
    admin.post("/me/password", password=password)
    reviewer_key = admin.post("/invites/accept", token=invited["invite_token"], password=password)["api_key"]
    return Company(admin, ApiClient(operator.url, reviewer_key), slug, password)
