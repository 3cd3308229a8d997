"""A refund through Retinue, with LangGraph."""

import asyncio

from fastmcp import Client
from langchain.mcp import MCPAdapter
from langchain.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from script import AGENT_KEY, MCP_URL, REQUEST, choose_call


def ask_model(state: MessagesState) -> MessagesState:  # Call your own model here.
    results = [str(message.text) for message in state["messages"] if message.type == "tool"]
    if not (call := choose_call(results)):
        return {"messages": [AIMessage(results[-1])]}
    return {"messages": [AIMessage("", tool_calls=[{"name": call[0], "args": call[1], "id": f"c{len(results)}"}])]}


async def main() -> None:
    async with MCPAdapter(Client(MCP_URL, auth=AGENT_KEY)) as retinue:
        graph = StateGraph(MessagesState)
        graph.add_node("model", ask_model).add_node("tools", ToolNode(await retinue.list_tools()))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        state = await graph.compile().ainvoke(MessagesState(messages=[HumanMessage(REQUEST)]))
        print(state["messages"][-1].text)


asyncio.run(main())
