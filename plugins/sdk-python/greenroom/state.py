"""What a plugin remembers from one call to the next."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

from wit_world.imports import state as host

from ._call import checked_text


class State(MutableMapping[str, str]):
    """One bot's keys and values, used like a dict of strings. Writes are kept only if the call succeeds."""

    def __init__(self, bot: str) -> None:
        self._bot = bot

    def get_json(self, key: str, default: Any = None) -> Any:
        return json.loads(self[key]) if key in self else default

    def set_json(self, key: str, value: object) -> None:
        self[key] = json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def __getitem__(self, key: str) -> str:
        value = host.get(self._bot, checked_text(key, "a state key"))
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        value = checked_text(value, "a state value (`set_json` takes others)")
        host.set(self._bot, checked_text(key, "a state key"), value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        host.remove(self._bot, checked_text(key, "a state key"))

    def __iter__(self) -> Iterator[str]:
        return iter(host.keys(self._bot))

    def __len__(self) -> int:
        return len(host.keys(self._bot))

    def __repr__(self) -> str:
        return f"State({dict(self)})"


def of_answering_bot() -> State:
    """The state of the bot whose reply this is."""
    bots = host.bots()
    if not bots:
        raise RuntimeError("there is no state while the settings are being checked")
    return State(bots[0])
