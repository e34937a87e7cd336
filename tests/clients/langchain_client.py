"""Runs a plan of tool calls through langchain-mcp-adapters, which starts a new session for each.

Usage: langchain_client.py PLAN.json. Prints the tools, and the results as a model would see them, as JSON.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.sessions import Connection


def connection(server: dict[str, Any]) -> Connection:
    if "url" in server:
        headers = {"Authorization": f"Bearer {server['key']}"}
        return {"transport": "streamable_http", "url": server["url"], "headers": headers}
    return {"transport": "stdio", "command": server["command"], "args": ["mcp"], "env": server["env"]}


async def run(plan: dict[str, Any]) -> dict[str, Any]:
    client = MultiServerMCPClient({"crossfoot": connection(plan["server"])})
    tools = {tool.name: tool for tool in await client.get_tools()}
    results = []
    for name, arguments in plan["calls"]:
        [block] = await tools[name].ainvoke(arguments)
        results.append(json.loads(block["text"]))
    return {"tools": list(tools), "results": results}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(run(json.loads(Path(sys.argv[1]).read_bytes())))))
