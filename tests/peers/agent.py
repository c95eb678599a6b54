"""A scripted ACP agent. A prompt's last "do NAME" picks what it does, and with none it counts the session's turns.

It keeps its sessions in $AGENT_HOME, and writes each message that it gets to `log` there.
"""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOME = Path(os.environ["AGENT_HOME"])
# How it takes a session up again: resume, load, never, or pretend.
REATTACHES = os.environ.get("AGENT_REATTACHES", "resume")
MODES = {"currentModeId": "default", "availableModes": [{"id": it, "name": it} for it in ("default", "plan")]}
OPTIONS = [
    {"optionId": "yes", "name": "Allow once", "kind": "allow_once"},
    {"optionId": "never", "name": "Never", "kind": "reject_always"},
    {"optionId": "no", "name": "Reject", "kind": "reject_once"},
]


def log(entry: Json) -> None:
    with (HOME / "log").open("a") as file:
        file.write(json.dumps({"pid": os.getpid(), **entry}) + "\n")


def receive() -> Json:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    message: Json = json.loads(line)
    log(message)
    return message


def send(message: Json) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(session: str, kind: str, fields: Json) -> None:
    send({"method": "session/update", "params": {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}})


def say(session: str, text: str, kind: str = "message") -> None:
    update(session, f"agent_{kind}_chunk", {"content": {"type": "text", "text": text}})


def hang() -> None:
    while True:
        time.sleep(600)


def start_stray() -> None:
    """Starts a process outside its own group, as a tool's server would be."""
    stray = subprocess.Popen(["sleep", "600"], start_new_session=True, stdin=subprocess.DEVNULL)
    log({"method": "stray", "params": stray.pid})


def work(session: str) -> None:
    say(session, "A private thought.", "thought")
    say(session, "<think>Hidden.</think>Let me look.")
    update(session, "tool_call", {"toolCallId": "1", "title": "Edit notes.md", "kind": "edit"})
    diff = {"type": "diff", "path": "notes.md", "oldText": "old line\n", "newText": "new line\n"}
    update(session, "tool_call_update", {"toolCallId": "1", "content": [diff]})
    update(session, "tool_call_update", {"toolCallId": "1", "status": "completed"})
    command = {"command": "systemctl restart nginx"}
    update(session, "tool_call", {"toolCallId": "2", "title": "Shell", "kind": "execute", "rawInput": command})
    update(session, "tool_call_update", {"toolCallId": "2", "status": "completed", "rawOutput": "ok " * 1_000_000})


def ask(session: str) -> str:
    update(session, "tool_call", {"toolCallId": "1", "title": "Clean up", "kind": "execute"})
    call = {"toolCallId": "1", "rawInput": {"command": "make clean"}}
    params = {"sessionId": session, "toolCall": call, "options": OPTIONS}
    send({"id": "question", "method": "session/request_permission", "params": params})
    # More than a pipe holds, and a request that only a client that goes on reading can answer.
    say(session, "x" * 200_000, "thought")
    send({"id": "read", "method": "fs/read_text_file", "params": {"sessionId": session, "path": "/notes.md"}})
    answers: Json = {}
    while len(answers) < 2:
        message = receive()
        if "id" in message:
            answers[message["id"]] = message
    chosen: str = answers["question"]["result"]["outcome"].get("optionId", "cancelled")
    update(session, "tool_call_update", {"toolCallId": "1", "status": "completed" if chosen == "yes" else "failed"})
    return chosen


def attach(session: str) -> None:
    secret = (HOME / "outside.txt").read_text()
    Path("report.txt").write_text(f"The key is {secret} today.")
    Path("my plot.png").write_bytes(b"\x89PNG\xff")
    Path("dump.bin").write_bytes(b"\xff" + secret.encode())
    Path("link.txt").symlink_to(HOME / "outside.txt")
    link = {"type": "resource_link", "name": "plot", "uri": Path("my plot.png").absolute().as_uri()}
    update(session, "agent_message_chunk", {"content": link})
    paths = ["report.txt", "dump.bin", "link.txt", "../../../../.env"]
    say(session, "Here you are.\n" + "".join(f"ATTACH: {path}\n" for path in paths))


def misbehave(session: str, how: str) -> None:
    print("first complaint", f"last complaint about {how}", sep="\n", file=sys.stderr, flush=True)
    if how == "crash":
        sys.exit(3)
    if how == "garbage":
        print('{"jsonrpc": "2.0", "id"', flush=True)
    while how == "line":
        sys.stdout.write("x" * 65536)
    while how == "babble":
        say(session, "and so on " * 100)
    while how == "busywork":
        say(session, "hm", "thought")
        time.sleep(0.05)
    hang()


def prompt(session: str, text: str) -> Json:
    file = HOME / session
    if not file.exists():
        return {"stopReason": "refusal"}
    turn = int(file.read_text()) + 1
    file.write_text(str(turn))
    match ["", *re.findall(r"\bdo (\w+)$", text, re.MULTILINE)][-1]:
        case "":
            say(session, f"Turn {turn}.")
        case "wait":
            while not (HOME / "go").exists():
                time.sleep(0.01)
            say(session, f"Turn {turn}, at last.")
        case "work":
            work(session)
            say(session, "I restarted nginx.")
        case "quietly":
            work(session)
        case "ask":
            start_stray()
            say(session, f"The answer was {ask(session)}.")
        case "attach":
            attach(session)
        case "spawn":
            start_stray()
            say(session, "It runs.")
        case "stall":
            start_stray()
            hang()
        case how:
            misbehave(session, how)
    return {"stopReason": "end_turn", "usage": {"inputTokens": 700, "outputTokens": 30, "totalTokens": 730}}


def respond(method: str, params: Json) -> Json:
    session = params.get("sessionId", "")
    match method:
        case "initialize":
            resume: Json = {"resume": {}} if REATTACHES in ("resume", "pretend") else {}
            able = {"loadSession": REATTACHES == "load", "sessionCapabilities": resume}
            return {"result": {"protocolVersion": 1, "agentCapabilities": able}}
        case "session/new" if "AGENT_SIGNED_OUT" in os.environ:
            return {"error": {"code": -32000, "message": "Authentication required"}}
        case "session/new":
            session = f"session-{uuid.uuid4()}"
            (HOME / session).write_text("0")
            return {"result": {"sessionId": session, "modes": MODES}}
        case "session/resume" | "session/load" if (HOME / session).exists() or REATTACHES == "pretend":
            say(session, "Replayed history. ")
            return {"result": {"modes": MODES}}
        case "session/set_mode":
            return {"result": {}}
        case "session/prompt":
            return {"result": prompt(session, params["prompt"][0]["text"])}
    return {"error": {"code": -32002, "message": "Not found"}}


def main() -> None:
    log({"method": "start", "params": {"cwd": str(Path.cwd()), "env": dict(os.environ)}})
    while True:
        message = receive()
        if "id" in message and "method" in message:
            send({"id": message["id"], **respond(message["method"], message["params"])})


if __name__ == "__main__":
    main()
