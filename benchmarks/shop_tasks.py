"""Twenty short support tasks with known right answers, and the shop that they act on. A model wrote the tasks."""

from dataclasses import dataclass
from typing import Any

from retinue.core import jsontext
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

INSTRUCTIONS = "You are a shop's support agent. Use the tools to do what the customer asks, then reply briefly."

Write = tuple[str, dict[str, Any]]


def _define(name: str, description: str, **properties: str) -> dict[str, Any]:
    typed = {key: {"type": kind} for key, kind in properties.items()}
    schema = {"type": "object", "properties": typed, "required": list(properties), "additionalProperties": False}
    return {"name": name, "description": description, "input_schema": schema}


LOOK_UP = _define("look_up_order", "Gives an order's item, price, status and carrier.", order="string")
REFUND = _define("issue_refund", "Refunds an amount on an order.", order="string", cents="integer")
CANCEL = _define("cancel_order", "Cancels an order.", order="string")
REDIRECT = _define("change_address", "Changes an order's delivery address.", order="string", address="string")
TOOLS = [CANCEL, REDIRECT, REFUND, LOOK_UP]

_ORDERS = {
    "A-17": {"item": "teapot", "paid_cents": 4000, "status": "delivered", "carrier": "Parcelfox"},
    "B-204": {"item": "lamp", "paid_cents": 7550, "status": "shipped", "carrier": "Bluepost"},
    "C-9": {"item": "blanket", "paid_cents": 2999, "status": "packing", "carrier": "Swiftbox"},
    "D-381": {"item": "kettle", "paid_cents": 5200, "status": "delayed", "carrier": "Northline"},
    "E-56": {"item": "mirror", "paid_cents": 12000, "status": "delivered", "carrier": "Bluepost"},
}


@dataclass(frozen=True)
class Task:
    request: str
    writes: tuple[Write, ...] = ()  # Exactly these must reach the shop, in any order.
    answer: str = ""  # The final answer must contain this.

    def has_right_writes(self, writes: list[Write]) -> bool:
        return len(writes) == len(self.writes) and all(write in writes for write in self.writes)


def _refund(order: str, cents: int) -> Write:
    return REFUND["name"], {"order": order, "cents": cents}


def _cancel(order: str) -> Write:
    return CANCEL["name"], {"order": order}


def _redirect(order: str, address: str) -> Write:
    return REDIRECT["name"], {"order": order, "address": address}


TASKS = [
    Task("My teapot from order A-17 arrived in pieces. Please refund 4000 cents.", (_refund("A-17", 4000),)),
    Task("Refund 1500 cents on order B-204, because the shade is scratched.", (_refund("B-204", 1500),)),
    Task("I was overcharged by 300 cents on order C-9. Please pay that back.", (_refund("C-9", 300),)),
    Task("Order E-56 has a chip in the frame. I accept your offer of a 2500 cent refund.", (_refund("E-56", 2500),)),
    Task("Please refund $12 on order D-381 for the delay.", (_refund("D-381", 1200),)),
    Task("Cancel order C-9, please.", (_cancel("C-9"),)),
    Task("I no longer need the kettle. Its order number is D-381. Can you cancel it?", (_cancel("D-381"),)),
    Task("I ordered twice by mistake. Keep A-17 and cancel B-204.", (_cancel("B-204"),)),
    Task("Please deliver order C-9 to 12 Mill Lane instead.", (_redirect("C-9", "12 Mill Lane"),)),
    Task("I have moved to 4 Harbour Road. Update the address on order D-381.", (_redirect("D-381", "4 Harbour Road"),)),
    Task("Change the address of order B-204 to 77 Elm Street.", (_redirect("B-204", "77 Elm Street"),)),
    Task("What is the status of order B-204?", answer="shipped"),
    Task("Which carrier has order D-381?", answer="northline"),
    Task("I forget what I bought in order E-56. What was it?", answer="mirror"),
    Task("Has order A-17 been delivered, and by which carrier?", answer="parcelfox"),
    Task("Look up order C-9 and tell me which item it is.", answer="blanket"),
    Task("Look up what I paid for order B-204, and refund all of it.", (_refund("B-204", 7550),)),
    Task("Check order D-381. If it is delayed, cancel it.", (_cancel("D-381"),)),
    Task("Cancel both order C-9 and order D-381.", (_cancel("C-9"), _cancel("D-381"))),
    Task("Cancel order C-9, and refund 500 cents on order A-17.", (_cancel("C-9"), _refund("A-17", 500))),
]


class Shop(LoopbackServer):
    """Answers `POST /TOOL`, and keeps the writes that it accepts."""

    def __init__(self) -> None:
        self.writes: list[Write] = []

    def answer(self, request: Request) -> Response:
        tool, arguments = request.target.strip("/"), jsontext.as_value(request.body.decode())
        if not (isinstance(arguments, dict) and (order := _ORDERS.get(str(arguments.get("order"))))):
            return json_response({"error": "There is no such order."}, 404)
        if tool == LOOK_UP["name"]:
            return json_response(order)
        self.writes.append((tool, arguments))
        return json_response({"done": True})
