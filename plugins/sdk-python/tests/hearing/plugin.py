"""Reports what a router learns about speech, from inside a real component."""

from greenroom import Call
from greenroom.router import Request, Router, Verdict, medium, silent, wake_variants


class Probe(Router):
    def route(self, call: Call, request: Request) -> list[Verdict]:
        return [silent(f"{medium().name.lower()} [{', '.join(wake_variants(it.bot))}]") for it in request.candidates]
