"""Plugins that decide which bots a message is for."""

from abc import ABC, abstractmethod

from wit_world.exports.routing import Candidate, Message, Reason, Request, Rule, RuleAction, Verdict

from . import Call, State

__all__ = [
    "Candidate",
    "Message",
    "Reason",
    "Request",
    "Router",
    "Rule",
    "RuleAction",
    "Verdict",
    "answer",
    "silent",
    "state",
]


class Router(ABC):
    @abstractmethod
    def route(self, call: Call, request: Request) -> list[Verdict]:
        """Returns one verdict for each candidate, in their order. `candidate.previous` changes nothing."""


def answer(detail: str = "", reason: Reason = Reason.PLUGIN) -> Verdict:
    return Verdict(True, reason, detail)


def silent(detail: str = "", reason: Reason = Reason.PLUGIN) -> Verdict:
    return Verdict(False, reason, detail)


def state(candidate: Candidate) -> State:
    return State(candidate.bot.key)
