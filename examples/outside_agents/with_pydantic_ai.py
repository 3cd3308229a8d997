"""A refund through Retinue, with Pydantic AI."""

from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, ToolCallPart, UsageLimits
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.function import AgentInfo, FunctionModel
from script import AGENT_KEY, MCP_URL, REQUEST, choose_call


def reply(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    parts = [part for message in messages for part in message.parts]
    results = [str(part.content) for part in parts if part.part_kind == "tool-return"]
    call = choose_call(results)
    return ModelResponse([ToolCallPart(*call) if call else TextPart(results[-1])])


model = FunctionModel(reply)  # Put your own model here.
# A rejection is an answer, so the model should read it and not be asked to retry.
agent = Agent(model, toolsets=[MCPToolset(MCP_URL, auth=AGENT_KEY, tool_error_behavior="failed")])
print(agent.run_sync(REQUEST, usage_limits=UsageLimits(request_limit=500)).output)
