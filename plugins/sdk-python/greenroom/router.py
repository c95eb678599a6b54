"""Plugins that decide which bots a message is for."""

from abc import ABC, abstractmethod

from wit_world.exports.routing import Candidate, Message, Reason, Request, Rule, RuleAction, Verdict
from wit_world.imports import hearing
from wit_world.imports.hearing import Medium

from . import Bot, Call, State

__all__ = [
    "Candidate",
    "Medium",
    "Message",
    "Reason",
    "Request",
    "Router",
    "Rule",
    "RuleAction",
    "Verdict",
    "answer",
    "medium",
    "silent",
    "state",
    "wake_variants",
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


def medium() -> Medium:
    """How the message reached the fleet. Unless it is typed, a human's text is a transcript."""
    return hearing.get_medium()


def wake_variants(bot: Bot) -> list[str]:
    """How the name of a bot of the request gets misheard."""
    return hearing.wake_variants(bot.key)
