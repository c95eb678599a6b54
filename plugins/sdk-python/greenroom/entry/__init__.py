"""What componentize-py is pointed at: a module for each kind, which joins the class in `plugin.py` to the contract."""

import dataclasses
import importlib
import inspect
import json
import sys
from collections.abc import Callable
from typing import cast

from .._settings import reader

# The build would leave `__pycache__` in the plugin's folder.
sys.dont_write_bytecode = True
# Only what is imported during the build exists afterwards, and `datetime.strptime` imports this on first use.
importlib.import_module("_strptime")


def load[T](base: Callable[[], T]) -> Callable[[str], T]:
    """Finds the plugin's class, and returns what makes an instance from settings. A failure stops the build."""
    members = vars(importlib.import_module("plugin")).values()
    classes = {member for member in members if isinstance(member, type) and base in member.__mro__[1:]}
    leaves = [one for one in classes if classes.isdisjoint(one.__subclasses__())]
    if len(leaves) != 1:
        raise TypeError(f"plugin.py must have one class that extends {base.__name__}, and it has {len(leaves)}")
    plugin = leaves[0]
    if inspect.isabstract(plugin):
        missing = ", ".join(vars(plugin)["__abstractmethods__"])
        raise TypeError(f"class {plugin.__name__} in plugin.py lacks the method `{missing}`")
    if "__dataclass_fields__" not in vars(plugin):
        dataclasses.dataclass(plugin)
    settings = reader(plugin)
    return lambda text: cast(T, settings.read(json.loads(text), ""))
