"""Exports a `Speech`."""

from wit_world import exports
from wit_world.imports.types import Needs

from .. import Call, Segment, Shaped
from .._call import checked, checked_shaped, run
from ..speech import Speech
from . import load

_plugin = load(Speech)


class Speaking(exports.Speaking):
    def check(self, settings: str) -> Needs:
        return run(0, lambda: Needs(checked(_plugin(settings).whole_reply, bool, "`whole_reply`")))

    def speak(self, call: Call, segment: Segment) -> Shaped:
        return run(call.seed, lambda: checked_shaped(_plugin(call.settings).speak(call, segment), "speak"))
