"""A router plugin: it keeps the bots out of messages that contain a muted word."""

from dataclasses import dataclass, field

from greenroom import Call
from greenroom.router import Request, Router, Verdict, silent

# Keep every import up here: only what is imported during the build can be used.
# Also at hand: `answer()` and `state(candidate)` in greenroom.router, and `log` in greenroom.


@dataclass
class Mute(Router):
    # Each field is a setting in fleet.yaml. Unknown names and wrong types are refused on load,
    # and so is whatever `__post_init__` raises on.
    mute: list[str] = field(default_factory=lambda: ["spoiler"])

    def route(self, call: Call, request: Request) -> list[Verdict]:
        """Returns one verdict for each candidate, in their order. .greenroom/wit/router.wit has every field."""
        text = request.message.text.lower()
        muted = next((word for word in self.mute if word.lower() in text), None)

        verdicts = []
        for candidate in request.candidates:
            # `previous` is what the plugin before this one decided.
            if muted is not None and candidate.previous.answer:
                verdicts.append(silent(f"muted word: {muted}"))
            else:
                verdicts.append(candidate.previous)
        return verdicts
