"""A refund through Retinue, with the official Python MCP SDK."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from script import AGENT_KEY, MCP_URL, choose_call


async def main() -> None:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {AGENT_KEY}"}) as http,
        Client(streamable_http_client(MCP_URL, http_client=http)) as retinue,
    ):
        results: list[str] = []
        while call := choose_call(results):
            result = await retinue.call_tool(*call)
            results.append("\n".join(block.text for block in result.content if block.type == "text"))
        print(results[-1])


asyncio.run(main())
