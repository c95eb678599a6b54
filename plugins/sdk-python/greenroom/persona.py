"""Plugins that shape a bot's prompt and its reply."""

from wit_world.exports.shaping import Label, Line, Prompt, Role, Scene

from . import Call, Segment, Shaped
from .state import of_answering_bot as state

__all__ = ["Label", "Line", "Persona", "Prompt", "Role", "Scene", "state"]


class Persona:
    """Each method leaves things as they are unless it is overridden."""

    whole_reply: bool = False
    """Get each reply as one segment, at the cost of streaming."""

    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        return prompt

    def shape_reply(self, call: Call, scene: Scene, segment: Segment) -> str | Shaped:
        """Returns the segment's new text, or `Shaped(text, end=True)` to drop the rest of the reply."""
        return segment.text
