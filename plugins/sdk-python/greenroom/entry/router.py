"""Exports a `Router`."""

from wit_world import exports

from .. import Call
from .._call import checked, checked_text, run
from ..router import Reason, Request, Router, Verdict
from . import load

_plugin = load(Router)


class Routing(exports.Routing):
    def check(self, settings: str) -> None:
        run(0, lambda: _plugin(settings))

    def route(self, call: Call, request: Request) -> list[Verdict]:
        return run(call.seed, lambda: _checked_verdicts(_plugin(call.settings).route(call, request)))


def _checked_verdicts(value: object) -> list[Verdict]:
    verdicts = [checked(item, Verdict, "each verdict") for item in checked(value, list, "the result of `route`")]
    return [
        Verdict(bool(it.answer), checked(it.reason, Reason, "a reason"), checked_text(it.detail, "a detail"))
        for it in verdicts
    ]
