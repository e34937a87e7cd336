"""Runs a plan of tool calls through the official MCP client, which checks each result against its output schema.

Usage: official_client.py PLAN.json REVISION. Prints the revision agreed, the tools and the results as JSON.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent


def outcome(result: CallToolResult) -> Any:
    if not result.is_error:
        return result.structured_content
    [text] = result.content
    assert isinstance(text, TextContent)
    return json.loads(text.text)


async def run(plan: dict[str, Any], revision: str) -> dict[str, Any]:
    server = plan["server"]
    mode = "legacy" if revision == "2025-11-25" else "auto"
    async with AsyncExitStack() as stack:
        if "url" in server:
            headers = {"Authorization": f"Bearer {server['key']}"}
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=60))
            client = Client(streamable_http_client(server["url"], http_client=http), mode=mode)
        else:
            client = Client(StdioServerParameters(args=["mcp"], **server), mode=mode)
        await stack.enter_async_context(client)
        tools = (await client.list_tools()).tools
        assert all(tool.output_schema for tool in tools)
        return {
            "revision": client.protocol_version,
            "tools": [tool.name for tool in tools],
            "results": [outcome(await client.call_tool(name, arguments)) for name, arguments in plan["calls"]],
        }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(run(json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2]))))
