import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def at_mcp(caller, work, mode="auto"):
    """What `work` makes of the SDK's client, connected to /mcp with the caller's key."""

    async def talk():
        async with (
            httpx2.AsyncClient(headers=caller.headers, trust_env=False, timeout=90) as http,
            Client(streamable_http_client(f"{caller.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await work(client)

    return asyncio.run(talk())
