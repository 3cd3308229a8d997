"""Runs whose input lists their steps, so that any model stand-in can carry on where another left off."""

from collections import Counter

from retinue.demo.fake_model import Answer, calls
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.fakes import finishes


def open_desk(company, service):
    """`note` is sent at once and `pay` waits for a reviewer. Neither is safe to repeat."""
    company.agent(
        company.tool(f"{service.url}/note", "note", kind=ALLOWED_WRITE, timeout_seconds=120),
        company.tool(f"{service.url}/pay", "pay", kind=REVIEWED_WRITE, timeout_seconds=120),
    )


def next_step(body):
    """The model's script, for an input such as `rent: note ask pay`."""
    errand, _, steps = body["messages"][0]["content"][0]["text"].partition(": ")
    done = sum(message["role"] == "assistant" for message in body["messages"])
    match steps.split()[done:]:
        case []:
            return Answer([finishes(errand)])
        case ["ask", *_]:
            return Answer([calls("ask_user", question="Which account?")])
        case [tool, *_]:
            return Answer([calls(tool, errand=errand)])


def effects_at(service):
    return Counter(f"{request.json()['errand']}: {request.target[1:]}" for request in service.received)


def effects_of(inputs):
    """What these runs are to do, each thing once."""
    errands = (text.split(": ") for text in inputs)
    return Counter(f"{errand}: {step}" for errand, steps in errands for step in steps.split() if step != "ask")
