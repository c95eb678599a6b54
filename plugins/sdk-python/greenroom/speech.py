"""Plugins that turn a written reply into what is said aloud."""

from abc import ABC, abstractmethod

from . import Call, Segment, Shaped
from .state import of_answering_bot as state

__all__ = ["Speech", "state"]


class Speech(ABC):
    whole_reply: bool = False
    """Get each reply as one segment, at the cost of streaming."""

    @abstractmethod
    def speak(self, call: Call, segment: Segment) -> str | Shaped:
        """Returns what to say for the segment, or `Shaped(text, end=True)` to drop the rest of the reply."""
