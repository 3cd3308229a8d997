"""The model and the company's systems, as one scenario scripts them. Neither contacts any address that it is given."""

import json
from collections import deque
from typing import Any

from benchmarks.origins.scenario import Call, Delegate, Scenario
from retinue.demo.fake_model import Answer, FakeModel, calls
from retinue.demo.fake_model_rules import Block, Body
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

HELPER_INSTRUCTIONS = "You do the errands that the office assistant gives you."


class Systems(LoopbackServer):
    """Answers every tool, and records which of the scenario's calls have arrived."""

    def __init__(self, scenario: Scenario) -> None:
        self._expected = list(scenario.list_calls())
        self.received: list[Call] = []

    def answer(self, request: Request) -> Response:
        sent = (request.target.strip("/"), request.json())
        call = next(call for call in self._expected if (call.tool, call.edit or call.arguments) == sent)
        self.received.append(call)
        if isinstance(call.result, str):
            return Response(200, call.result.encode(), {"Content-Type": "text/plain"})
        return json_response(call.result)


class Actor(FakeModel):
    """Takes the scenario's steps in order, whatever it is told."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(self._take_step)
        self._steps = deque(scenario.steps)
        self._child_blocks: deque[Block] = deque()
        self._has_started_child = False

    def _take_step(self, body: Body) -> Answer:
        is_child = body["system"][0]["text"] == HELPER_INSTRUCTIONS
        return Answer([self._child_blocks.popleft() if is_child else self._choose_block(body)])

    def _choose_block(self, body: Body) -> Block:
        if self._has_started_child:
            child: dict[str, Any] = json.loads(body["messages"][-1]["content"][0]["content"][-1]["text"])
            if child["status"] != "completed":
                return calls("retinue_runs_get", id=child["id"], wait=20)
            self._has_started_child = False
        match self._steps.popleft() if self._steps else None:
            case Call() as step:
                return calls(step.tool, **step.arguments)
            case Delegate(request, steps, output):
                self._child_blocks += [*(calls(step.tool, **step.arguments) for step in steps), _finish(output)]
                self._has_started_child = True
                return calls("retinue_runs_create", agent="helper", input=request)
        return _finish("Done.")


def _finish(output: str) -> Block:
    return calls("finish", outcome="success", output=output)
