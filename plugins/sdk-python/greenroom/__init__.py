"""The SDK for Greenroom plugins in Python.

`plugin.py` holds one dataclass that extends `router.Router`, `persona.Persona` or `speech.Speech`. Its fields are the
settings. The records are generated from `wit/`, which documents them.
"""

from wit_world.imports.types import Bot, Call, Moment, Person, PersonKind, Place, Segment, Shaped

from . import log
from .state import State

__all__ = ["Bot", "Call", "Moment", "Person", "PersonKind", "Place", "Segment", "Shaped", "State", "log"]
