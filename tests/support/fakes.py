import json
import re
import threading
from collections import deque

from retinue.demo.fake_model import Answer, FakeModel, calls, make_error_body, says
from retinue.demo.loopback import LoopbackServer, json_response

OWN_TOOLS = ["finish", "escalate", "ask_user"]  # Those of a plain agent.


def finishes(output="Done.", outcome="success"):
    return calls("finish", outcome=outcome, output=output)


def scores(findings="See the evidence.", contract=(), **by_criterion):
    """An evaluator's answer."""
    given = [
        {"criterion": name, "score": score, "evidence": f"Saw {name} at {score}."}
        for name, score in by_criterion.items()
    ]
    items = [{"item": number, "met": met, "evidence": "Tried it."} for number, met in enumerate(contract, 1)]
    return finishes({"scores": given, "contract": items, "findings": findings})


def refund(order="A-17", cents=4000):
    return calls("issue_refund", order=order, cents=cents)


def look_up(order="A-17"):
    return calls("look_up_order", order=order)


def uses(builtin, /, **arguments):
    return calls(f"retinue_{builtin}", **arguments)


def text_of(result):
    return "\n".join(part["text"] for part in result["content"] if part["type"] == "text")


class ScriptedModel(FakeModel):
    """Gives the answers that it was told to, in order. After them it calls `finish`, or passes a provider's test."""

    def __init__(self):
        super().__init__(self._next_answer)
        self.answers = deque()
        self.requests, self.refusals, self.headers = [], [], []

    def will(self, *blocks, **options):
        self.answers.append(Answer(list(blocks), **options))

    def will_fail(self, status, kind, *, headers=None, message="Something went wrong.", **error_fields):
        body = make_error_body(kind, message)
        body["error"].update(error_fields)
        self.answers.append(json_response(body, status, headers))

    def results(self):
        """What the model was last told about its calls."""
        blocks = (message["content"] for message in reversed(self.requests[-1]["messages"]))
        return next(content for content in blocks if content[0]["type"] == "tool_result")

    def told(self):
        return "\n".join(map(text_of, self.results()))

    def last_words(self):
        return self.requests[-1]["messages"][-1]["content"][-1]["text"]

    def prompt(self):
        """All the text of the last request's messages."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    def take_refusals(self):
        taken, self.refusals = self.refusals, []
        return taken

    def answer(self, request):
        self.headers.append(request.headers)
        return super().answer(request)

    def refuse(self, refusal):
        self.refusals.append(str(refusal))
        return super().refuse(refusal)

    def _next_answer(self, body):
        self.requests.append(body)
        if self.answers:
            return self.answers.popleft()
        if "system" not in body and (order := re.search(r"the order (A-\d+)", str(body["messages"]))):
            return Answer([look_up(order[1]) if len(body["messages"]) == 1 else says("It has shipped.")])
        return Answer([finishes()])


class Service(LoopbackServer):
    """Any system of a tenant's. It keeps what it receives, and answers as `reply` does."""

    def __init__(self):
        self.received = []
        self.reply = lambda request: json_response({"ok": True})

    def answer(self, request):
        self.received.append(request)
        return self.reply(request)

    def hold(self):
        """Keep requests unanswered until the event is set."""
        release, reply = threading.Event(), self.reply
        self.reply = lambda request: release.wait(60) and reply(request)
        return release


def hang_up(request):
    raise ConnectionError


def discovery_of(issuer):
    endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
    return {"issuer": issuer} | {name: f"{issuer}/{path}" for name, path in endpoints.items()}
