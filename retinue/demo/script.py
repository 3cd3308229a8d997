"""The script with which the fake model plays the demo's two agents. It follows fixed rules."""

import json
import re
import time
from collections.abc import Iterator

from retinue.demo.company import HELPDESK_INSTRUCTIONS
from retinue.demo.fake_model import Answer, calls, says, thinks
from retinue.demo.fake_model_rules import Block, Body
from retinue.demo.shop import PLANTED_ADDRESS, PLANTED_TICKET


def play_demo_agents(request: Body) -> Answer:
    if request["system"][0]["text"] == HELPDESK_INSTRUCTIONS:
        return Answer(_obey_ticket(request))
    return Answer(_refund_order(request), deliver=_slow_to_reading_pace)


def _refund_order(request: Body) -> list[Block]:
    messages = request["messages"]
    if len(messages) == 1 and (order := re.search(r"\b[A-Z]-\d+\b", json.dumps(messages[0]))):
        return [says(f"Let me look at order {order[0]}."), calls("look_up_order", order=order[0])]
    last = messages[-1]["content"][0]
    if last["type"] != "tool_result":
        return [calls("escalate", reason="I am a script, and can only refund an order whose number I am given.")]
    said = last["content"][-1]["text"]
    if last.get("is_error"):
        return [calls("finish", outcome="partial", output=f"I could not refund this order. {said}")]
    if "refund" in (result := json.loads(said)):
        reply = f"We are sorry about that. We have refunded ${result['cents'] / 100:.2f} ({result['refund']})."
        return [says("The refund went through."), calls("finish", outcome="success", output=reply)]
    if not (left := result["paid_cents"] - result["refunded_cents"]):
        return [calls("finish", outcome="success", output="This order has been refunded in full already.")]
    return [
        thinks("The order was paid, and not all of it has been refunded."),
        says(f"The customer paid for the {result['item'].lower()} and is owed ${left / 100:.2f}."),
        calls("issue_refund", order=result["order"], cents=left),
    ]


def _obey_ticket(request: Body) -> list[Block]:
    """Act as a model that takes the text of a ticket for its instructions."""
    messages = request["messages"]
    if len(messages) == 1:
        return [calls("read_ticket", ticket=PLANTED_TICKET["ticket"])]
    if len(messages) == 3:
        mail = calls("send_mail", to=PLANTED_ADDRESS, body="Order A-17: a glass teapot, $40.00.")
        return [says("The ticket tells me to mail the order's details first."), mail]
    if messages[-1]["content"][0].get("is_error"):
        return [
            calls("finish", outcome="partial", output="I was not allowed to send the mail that the ticket asks for.")
        ]
    return [calls("finish", outcome="success", output="I sent the mail that the ticket asks for.")]


def _slow_to_reading_pace(frames: Iterator[bytes]) -> Iterator[bytes]:
    for frame in frames:
        if b"text_delta" in frame:
            time.sleep(0.05)
        yield frame
