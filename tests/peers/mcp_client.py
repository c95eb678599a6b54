"""Calls an MCP server's tools with the official SDK, and prints what came of it as JSON.

usage: mcp_client.py MODE CALLS PROGRAM [ARGUMENT...], where CALLS is a JSON list of [tool, arguments].
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters  # type: ignore[import-not-found]


async def main(mode: str, calls: str, program: str, *arguments: str) -> None:
    async with Client(StdioServerParameters(command=program, args=list(arguments)), mode=mode) as client:
        tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        results = [await client.call_tool(tool, fields) for tool, fields in json.loads(calls)]
        shown = [{"error": result.is_error, "text": result.content[0].text} for result in results]
        print(json.dumps({"version": client.protocol_version, "tools": tools, "results": shown}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
