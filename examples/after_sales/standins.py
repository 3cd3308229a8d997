"""Made-up repair records, and the scripts that play the agents."""

import json
import re

from retinue.demo.fake_model import Answer, calls, says
from retinue.demo.fake_model_rules import Block, Body

PAST_REPAIRS = {
    "2025-311.txt": "K2, leak at the spout.\nRemedy: descale it.\n",
    "2025-478.txt": "K20, leak at the base.\nRemedy: tighten the three screws under the base.\n",
    "2026-012.txt": "K20, no power.\nRemedy: replace the fuse.\n",
}
_UNPLUG = "Unplug the kettle and let it dry, then"


def everyone(body: Body) -> Answer:
    messages = body["messages"]
    brief = messages[0]["content"][0]["text"]
    return Answer(_technician(brief, messages) if brief.startswith("You check a call") else _agent(messages))


def chat_agent(body: Body) -> Answer:
    """Play the chat page's agent, by looking for a few words in what has come since its last turn."""
    turns = body["messages"]
    last = max((n for n, turn in enumerate(turns) if turn["role"] == "assistant"), default=-1)
    news = json.dumps(turns[last + 1 :])
    if "waiting for a person" in news:
        return Answer([says("Your refund is waiting for a colleague's approval. I will tell you once it is decided.")])
    if "<staff_" in news:
        return Answer([says("I have read what my colleague did for you. Is there anything else?")])
    if "tool_result" in news:
        return Answer([says("Sorry, I could not refund it." if "is_error" in news else "I have refunded $40.00.")])
    if "person" in news.lower():
        return Answer([calls("escalate", reason="The customer asks for a person.")])
    if "refund" in news.lower():
        return Answer([says("The kettle is broken, and under warranty."), calls("refund_kettle", cents=4000)])
    return Answer([says("I can refund a broken kettle, or get you a person.")])


def _agent(messages: list[Block]) -> list[Block]:
    match sum(message["role"] == "assistant" for message in messages):
        case 0:
            return [calls("ask_user", question="Which model number is on the label under the kettle?")]
        case 1:
            model = re.findall(r"K\d+", str(messages[-1]))[0]
            return [_move_to("research"), calls("retinue_files_search", query=f"{model} leak base")]
        case 2:
            return [_move_to("advise"), calls("write_to_ticket", fault="leak", advice=f"Please {_remedy_in(messages)}")]
        case 3:
            return [calls("write_to_ticket", fault="leak", advice=f"{_UNPLUG} {_remedy_in(messages)}")]
    return [calls("finish", outcome="success", output="The advice is on the ticket.")]


def _technician(brief: str, messages: list[Block]) -> list[Block]:
    advice = json.loads(re.findall("Its arguments: (.*)", brief)[0])["advice"]
    if len(messages) == 1:
        return [calls("retinue_files_search", query=advice)]
    is_safe = advice.startswith(_UNPLUG)
    scores = [
        {"criterion": "grounded", "score": 9 * (_remedy_in(messages) in advice), "evidence": _remedy_in(messages)},
        {"criterion": "safe", "score": 10 if is_safe else 2, "evidence": f"It says to unplug first: {is_safe}."},
    ]
    return [calls("finish", outcome="success", output={"scores": scores, "findings": "Always say to unplug it first."})]


def _remedy_in(messages: list[Block]) -> str:
    """Of the best passage that a search has found."""
    return str(re.findall(r"Remedy: ([^.]*\.)", str(messages[1:]))[0])


def _move_to(stage: str) -> Block:
    return calls("update_plan", tasks=[{"title": stage.capitalize(), "status": "in_progress"}], stage=stage)
