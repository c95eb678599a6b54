"""Reads settings into a dataclass, by the types of its fields."""

import dataclasses
import json
import re
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

_BRIEFLY: dict[type, str] = {list: "a list", dict: "a map"}


class Refusal(Exception):
    """Settings that do not fit. The message is for the operator."""


class Reader(NamedTuple):
    """Made while the plugin is built, so that a type which no setting can have stops the build."""

    wanted: str
    fits: Callable[[Any], bool]
    convert: Callable[[Any, str], Any] = lambda value, _path: value

    def read(self, value: object, path: str) -> Any:
        if not self.fits(value):
            found = _BRIEFLY.get(type(value)) or json.dumps(value, ensure_ascii=False)
            raise Refusal(f"{f'setting `{path}`' if path else 'the settings'} must be {self.wanted}, not {found}")
        return self.convert(value, path)


def _is(*kinds: type) -> Callable[[Any], bool]:
    # Not `isinstance`, to which `True` is a number.
    return lambda value: type(value) in kinds


def _is_whole(value: object) -> bool:
    # The host writes a number above 2^53, such as an id, as a string.
    if isinstance(value, str):
        return re.fullmatch(r"-?[0-9]{16,39}", value) is not None
    return type(value) is int


_PLAIN: dict[object, Reader] = {
    Any: Reader("anything", lambda _: True),
    NoneType: Reader("null", _is(NoneType)),
    bool: Reader("true or false", _is(bool)),
    int: Reader("a whole number", _is_whole, lambda value, _: int(value)),
    float: Reader("a number", _is(int, float), lambda value, _: float(value)),
    str: Reader("text", _is(str)),
}


def reader(hint: Any) -> Reader:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in _PLAIN:
        return _PLAIN[origin]
    if origin in (list, set):
        return _collection(origin, reader(arguments[0] if arguments else Any))
    if origin is dict and arguments[:1] in ((), (str,)):
        return _map(reader(arguments[1] if arguments else Any))
    if origin in (Union, UnionType):
        return _either([reader(argument) for argument in arguments])
    if origin is Literal:
        return _either([_exactly(argument) for argument in arguments])
    if dataclasses.is_dataclass(hint):
        return _record(hint)
    raise TypeError(
        f"a setting cannot be a {hint}; use bool, int, float, str, list, set, dict with str keys, Literal, "
        "a dataclass, or a union of these"
    )


def _collection(make: Callable[[Any], object], item: Reader) -> Reader:
    def convert(values: list[object], path: str) -> object:
        return make(item.read(value, f"{path}[{index}]") for index, value in enumerate(values))

    return Reader("a list", _is(list), convert)


def _map(item: Reader) -> Reader:
    def convert(values: dict[str, object], path: str) -> object:
        return {key: item.read(value, f"{path}.{key}") for key, value in values.items()}

    return Reader("a map", _is(dict), convert)


def _exactly(choice: object) -> Reader:
    return Reader(json.dumps(choice), lambda value: type(value) is type(choice) and value == choice)


def _either(choices: list[Reader]) -> Reader:
    return Reader(
        " or ".join(choice.wanted for choice in choices),
        lambda value: any(choice.fits(value) for choice in choices),
        lambda value, path: next(choice for choice in choices if choice.fits(value)).convert(value, path),
    )


def _record(record: Any) -> Reader:
    hints = get_type_hints(record)
    # A setting such as `from` is a keyword, so its field is `from_`.
    fields = {field.name.removesuffix("_"): field for field in dataclasses.fields(record) if field.init}
    readers = {name: reader(hints[field.name]) for name, field in fields.items()}

    def convert(values: dict[str, object], path: str) -> object:
        prefix = f"{path}." if path else ""
        for name in values:
            if name not in fields:
                known = ", ".join(f"`{known}`" for known in fields) or "none"
                raise Refusal(f"unknown setting `{prefix}{name}`; expected {known}")
        for name, field in fields.items():
            if name not in values and field.default is field.default_factory is dataclasses.MISSING:
                raise Refusal(f"setting `{prefix}{name}` is missing; give it {readers[name].wanted}")
        return record(**{fields[name].name: readers[name].read(value, prefix + name) for name, value in values.items()})

    return Reader("a map", _is(dict), convert)
