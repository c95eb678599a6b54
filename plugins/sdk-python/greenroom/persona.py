"""Plugins that shape a bot's prompt and its reply."""

from wit_world.exports.shaping import Label, Line, Prompt, Role, Scene
from wit_world.imports import portrayal
from wit_world.imports.portrayal import (
    Card,
    Depth,
    Narrator,
    Passage,
    Position,
    Position_AfterCharacter,
    Position_AfterExamples,
    Position_AfterNote,
    Position_AtDepth,
    Position_BeforeCharacter,
    Position_BeforeExamples,
    Position_BeforeNote,
    Position_Outlet,
)

from . import Call, Segment, Shaped
from .state import of_answering_bot as state

__all__ = [
    "Card",
    "Depth",
    "Label",
    "Line",
    "Narrator",
    "Passage",
    "Persona",
    "Position",
    "Position_AfterCharacter",
    "Position_AfterExamples",
    "Position_AfterNote",
    "Position_AtDepth",
    "Position_BeforeCharacter",
    "Position_BeforeExamples",
    "Position_BeforeNote",
    "Position_Outlet",
    "Prompt",
    "Role",
    "Scene",
    "card",
    "card_names",
    "greeting",
    "lore",
    "speaker_persona",
    "state",
]


class Persona:
    """Each method leaves things as they are unless it is overridden."""

    whole_reply: bool = False
    """Get each reply as one segment, at the cost of streaming."""

    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        return prompt

    def shape_reply(self, call: Call, scene: Scene, segment: Segment) -> str | Shaped:
        """Returns the segment's new text, or `Shaped(text, end=True)` to drop the rest of the reply."""
        return segment.text


def card() -> Card | None:
    """The character card of the bot that is answering, with its macros as they were written."""
    return portrayal.get_card()


def card_names() -> list[str]:
    """The card's nickname and then its name, if it has them. Unlike `card`, it is cheap enough for each segment."""
    return portrayal.card_names()


def lore() -> list[Passage]:
    """The lorebook entries that this turn has activated, in the order in which they are printed."""
    return portrayal.lore()


def speaker_persona() -> str | None:
    """How the person being answered has asked to be described."""
    return portrayal.speaker_persona()


def greeting() -> str | None:
    """What the bot is taken to have opened the scene with, while it has said nothing there."""
    return portrayal.greeting()
