"""An MCP server whose tools misbehave on request. It speaks stdio, or with `--http` prints the URL that it serves.

It notes each call and cancellation in the file `calls` of its folder. MCP_START makes its start go wrong.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

START = os.environ.get("MCP_START", "")
SECRET = os.environ.get("MCP_SECRET", "")
NAMES = ["echo", "env", "fail", "picky", "hang", "crash", "long_line", "junk", "chatter", "grow", "noisy", "expire"]
PAGE = 5

tools: list[Json] = [{"name": name, "description": f"Does {name}.", "inputSchema": {}} for name in NAMES]
tools[0] |= {"annotations": {"readOnlyHint": True}, "description": f"{SECRET} " + "x" * 9000}
tools += [tools[0], {"name": "huge", "inputSchema": {"description": "x" * 40000}}]
sessions: set[str] = set()


def note(line: str) -> None:
    with Path("calls").open("a") as calls:
        calls.write(line + "\n")


def line(**fields: Any) -> str:
    return json.dumps({"jsonrpc": "2.0", **fields})


def crash() -> None:
    print(f"first line\nbad key {SECRET}", file=sys.stderr, flush=True)
    os._exit(3)


def call(request: int, name: str, arguments: Json) -> Iterator[str]:
    note(name)
    text = json.dumps(arguments)
    if name == "hang":
        return
    if name == "picky":
        yield line(id=request, error={"code": -32602, "message": "`path` is required"})
        return
    if name == "crash":
        crash()
    while name == "junk":
        yield "y"
    while name == "chatter":
        yield line(method="notifications/message", params={"level": "info", "data": "hi"})
    if name == "long_line":
        text = "x" * (9 << 20)
    if name == "env":
        text = " ".join(f"{key}={value}" for key, value in os.environ.items())
    if name == "noisy":
        print("x" * (1 << 20), file=sys.stderr, flush=True)
        yield "not a message"
    if name == "expire":
        sessions.clear()
    if name == "grow":
        tools.append({"name": "grown", "inputSchema": {}})
        yield line(method="notifications/tools/list_changed")
    yield line(id=request, result={"content": [{"type": "text", "text": text}], "isError": name == "fail"})


def answer(message: Json) -> Iterator[str]:
    method, params, request = message.get("method"), message.get("params") or {}, message.get("id", 0)
    if method == "initialize" and START != "hang":
        about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "peer", "version": "1"}}
        yield line(id=request, result={"protocolVersion": "2025-06-18", **about})
    elif method == "tools/list":
        start = 0 if START == "endless" else int(params.get("cursor") or 0)
        more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(tools) else {}
        yield line(id=request, result={"tools": tools[start : start + PAGE], **more})
    elif method == "tools/call":
        yield from call(request, params["name"], params["arguments"])
    elif method == "notifications/cancelled":
        note("cancelled")


class Handler(BaseHTTPRequestHandler):
    """`/events` answers with streams, `/json` with documents, and `/moved` with a redirect."""

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        session = self.headers["mcp-session-id"]
        if message.get("method") == "initialize":
            session = os.urandom(8).hex()
            sessions.add(session)
        if self.path == "/moved":
            self.begin(307, {"location": "/json"})
        elif (self.headers["authorization"], self.headers["x-team"]) != (f"Bearer {SECRET}", "blue"):
            self.begin(401, {})
            self.wfile.write(json.dumps({"error": f"{self.headers['authorization']} is wrong"}).encode())
        elif session not in sessions:
            self.begin(404, {})
        elif "id" not in message:
            list(answer(message))
            self.begin(202, {})
        else:
            self.reply(message, session)

    def reply(self, message: Json, session: str) -> None:
        is_stream = self.path == "/events"
        kind = "text/event-stream" if is_stream else "application/json"
        self.begin(200, {"content-type": kind, "mcp-session-id": session})
        for text in answer(message):
            self.wfile.write((f"data: {text}\n\n" if is_stream else text).encode())
        if message.get("params", {}).get("name") == "hang":
            time.sleep(600)

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


def main() -> None:
    if START == "crash" or Path("out-of-order").exists():
        crash()
    Path("pid").write_text(str(os.getpid()))
    if "--http" in sys.argv:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
    for text in sys.stdin:
        for reply in answer(json.loads(text)):
            print(reply, flush=True)


main()
