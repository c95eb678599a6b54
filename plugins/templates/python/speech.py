"""A speech plugin: it replaces words in what a bot says aloud."""

from dataclasses import dataclass, field

from greenroom import Call, Segment
from greenroom.speech import Speech

# Keep every import up here: only what is imported during the build can be used.
# Also at hand: `state()` in greenroom.speech, and `log` in greenroom.


@dataclass
class Respell(Speech):
    # Each field is a setting in fleet.yaml. Unknown names and wrong types are refused on load,
    # and so is whatever `__post_init__` raises on.
    replace: dict[str, str] = field(default_factory=lambda: {"GIF": "jif"})

    # A reply streams through in segments, each a line or a sentence. True gets it in one piece.
    whole_reply = False

    def speak(self, call: Call, segment: Segment) -> str:
        """Returns what to say for this segment. .greenroom/wit/types.wit has every field."""
        text = segment.text
        for written, spoken in self.replace.items():
            text = text.replace(written, spoken)
        return text
