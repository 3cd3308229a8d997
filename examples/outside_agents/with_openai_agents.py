"""A refund through Retinue, with the OpenAI Agents SDK at its default timeout of 5 seconds."""

import asyncio

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call
from script import AGENT_KEY, MCP_URL, REQUEST, choose_call

MAX_TURNS = 500


def reply(request: ModelCall) -> ModelStep:
    results = [str(item.get("output")) for item in request.input if isinstance(item, dict) and "output" in item]
    call = choose_call(results)
    return ModelStep([function_call(*call, call_id=f"c{len(results)}") if call else assistant_message(results[-1])])


async def main() -> None:
    set_tracing_disabled(True)
    model = ScriptedModel([ModelStep.respond(reply)] * MAX_TURNS)  # Put your own model here.
    async with MCPServerStreamableHttp(
        {"url": MCP_URL, "headers": {"Authorization": f"Bearer {AGENT_KEY}"}}
    ) as retinue:
        agent = Agent(name="Support", model=model, mcp_servers=[retinue])
        print((await Runner.run(agent, REQUEST, max_turns=MAX_TURNS)).final_output)


asyncio.run(main())
