"""A persona plugin: it replaces words in a bot's replies."""

from dataclasses import dataclass, field

from greenroom import Call, Segment
from greenroom.persona import Persona, Prompt, Scene

# Keep every import up here: only what is imported during the build can be used.
# Also at hand: `state()` in greenroom.persona, and `log` in greenroom.


@dataclass
class Reword(Persona):
    # Each field is a setting in fleet.yaml. Unknown names and wrong types are refused on load,
    # and so is whatever `__post_init__` raises on.
    replace: dict[str, str] = field(default_factory=lambda: {"utilize": "use"})

    # A reply streams through in segments, each a line or a sentence. True gets it in one piece.
    whole_reply = False

    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        """Returns what the model will read. .greenroom/wit/persona.wit has every field."""
        return prompt

    def shape_reply(self, call: Call, scene: Scene, segment: Segment) -> str:
        """Returns what people will read in place of this segment."""
        text = segment.text
        for old, new in self.replace.items():
            text = text.replace(old, new)
        return text
