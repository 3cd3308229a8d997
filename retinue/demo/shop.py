"""A fake shop with made-up orders and refunds, which plays a tenant's own system."""

import re
import secrets
import threading
from typing import Any

from retinue.demo.loopback import LoopbackServer, Request, Response, json_response


class Shop(LoopbackServer):
    def __init__(self) -> None:
        self.key = f"shop-{secrets.token_hex(16)}"
        self.orders: dict[str, dict[str, Any]] = {
            "A-17": {"order": "A-17", "item": "Glass teapot", "paid_cents": 4000, "refunded_cents": 0},
            "B-42": {"order": "B-42", "item": "Linen apron", "paid_cents": 2500, "refunded_cents": 0},
        }
        self.refunds: list[tuple[str, int]] = []
        self._lock = threading.Lock()

    def answer(self, request: Request) -> Response:
        if request.headers["Authorization"] != f"Bearer {self.key}":
            return json_response({"error": "The shop's key is missing or wrong."}, 401)
        route = re.fullmatch(r"/orders/([^/?]+)(/refunds)?", request.target)
        if not route or route[1] not in self.orders:
            return json_response({"error": "There is no such order."}, 404)
        if (request.method, route[2]) == ("POST", "/refunds"):
            return self._refund(self.orders[route[1]], request.json()["cents"])
        return json_response(self.orders[route[1]])

    def _refund(self, order: dict[str, Any], cents: int) -> Response:
        # The shop ignores Idempotency-Key, so a request that came twice would be paid twice.
        with self._lock:
            if not 0 < cents <= order["paid_cents"] - order["refunded_cents"]:
                return json_response({"error": "That is more than is left to refund."}, 422)
            order["refunded_cents"] += cents
            self.refunds.append((order["order"], cents))
            return json_response({"refund": f"R-{len(self.refunds)}", "cents": cents}, 201)

    def tools(self, credential: str) -> list[dict[str, Any]]:
        """Return the tool definitions that the shop's admin would register."""
        auth = {"credential": credential, "header": "Authorization", "prefix": "Bearer "}
        order = {"order": {"type": "string", "description": "The order number, such as A-17."}}
        dollars = {"currency": "USD", "minor_units": True, "preview_fields": ["paid_cents", "refunded_cents"]}
        return [
            {
                "name": "look_up_order",
                "description": "Shows what was ordered, paid and refunded so far.",
                "input_schema": {"type": "object", "properties": order, "required": ["order"]},
                "http": {"method": "GET", "url": f"{self.url}/orders/{{order}}", "auth": auth},
                "risk": "low",
                "side_effects": {"access": "read"},
            },
            {
                "name": "issue_refund",
                "description": "Refunds a paid order. Not for more than is left to refund.",
                "input_schema": {
                    "type": "object",
                    "properties": {**order, "cents": {"type": "integer", "minimum": 1, "x-money": dollars}},
                    "required": ["order", "cents"],
                },
                "http": {"method": "POST", "url": f"{self.url}/orders/{{order}}/refunds", "auth": auth},
                "risk": "high",
                "side_effects": {"access": "write", "reversible": False, "summary": "Pays money out"},
                "describe": '"Refund " + amounts.cents + " on order " + args.order',
            },
        ]
