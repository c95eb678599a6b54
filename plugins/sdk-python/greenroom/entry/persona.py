"""Exports a `Persona`."""

from wit_world import exports
from wit_world.imports.types import Needs

from .. import Call, Segment, Shaped
from .._call import checked, checked_shaped, checked_text, run
from ..persona import Line, Persona, Prompt, Role, Scene
from . import load

_plugin = load(Persona)


class Shaping(exports.Shaping):
    def check(self, settings: str) -> Needs:
        return run(0, lambda: Needs(checked(_plugin(settings).whole_reply, bool, "`whole_reply`")))

    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        return run(call.seed, lambda: _checked_prompt(_plugin(call.settings).shape_prompt(call, scene, prompt)))

    def shape_reply(self, call: Call, scene: Scene, segment: Segment) -> Shaped:
        return run(
            call.seed, lambda: checked_shaped(_plugin(call.settings).shape_reply(call, scene, segment), "shape_reply")
        )


def _checked_prompt(value: object) -> Prompt:
    prompt = checked(value, Prompt, "the result of `shape_prompt`")
    lines = [_checked_line(line) for line in checked(prompt.lines, list, "`Prompt.lines`")]
    return Prompt(checked_text(prompt.system, "`Prompt.system`"), lines)


def _checked_line(value: object) -> Line:
    line = checked(value, Line, "each of `Prompt.lines`")
    if line.author is not None and not 0 <= checked(line.author, int, "`Line.author`") < 2**64:
        raise ValueError(f"`Line.author` must be an id, not {line.author}")
    speaker = None if line.speaker is None else checked_text(line.speaker, "`Line.speaker`")
    return Line(checked(line.role, Role, "`Line.role`"), speaker, line.author, checked_text(line.text, "`Line.text`"))
