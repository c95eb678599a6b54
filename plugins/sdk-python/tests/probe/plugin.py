"""Exercises the SDK inside a real component. The reply's text picks what to do."""

import importlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from greenroom import Call, Segment, Shaped, log
from greenroom.persona import Line, Persona, Prompt, Role, Scene, state


@dataclass
class Day:
    number: int


@dataclass
class Probe(Persona):
    id: int = 0
    whole: bool = False
    days: list[Day] = field(default_factory=list)
    from_: Literal["north", "south"] | None = None

    def __post_init__(self) -> None:
        self.whole_reply = self.whole

    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        log.info(call, scene, prompt)
        return Prompt(prompt.system, [*prompt.lines, Line(Role.USER, None, None, "One more line.")])

    def shape_reply(self, call: Call, scene: Scene, segment: Segment) -> Any:
        actions: dict[str, Callable[[], object]] = {
            "random": lambda: f"{random.random():.4f}",
            "clock": lambda: datetime.now(UTC).isoformat(),
            "id": lambda: str(self.id),
            "count": count,
            "raise": lambda: json.loads("{"),
            "surrogate": lambda: "\ud83d",
            "nothing": lambda: None,
            "later": lambda: importlib.import_module("wave"),
            "end": lambda: Shaped("over", end=True),
        }
        return actions.get(segment.text, lambda: f"[{segment.text}]")()


def count() -> str:
    memory = state()
    memory.set_json("count", memory.get_json("count", 0) + 1)
    memory["brief"] = ""
    del memory["brief"]
    return ",".join(memory)
