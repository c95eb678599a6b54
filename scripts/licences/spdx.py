"""Licence expressions, such as `(MIT OR Apache-2.0) AND Unicode-3.0`."""

import re

TOKEN = re.compile(r"[\w.+-]+(?:\s+WITH\s+[\w.+-]+)?|\S")
Choices = list[frozenset[str]]


def choices(expression: str) -> Choices:
    """Each set of licences that satisfies it. Older crates write `/` for OR."""
    tokens = TOKEN.findall(expression.replace("/", " OR "))
    found = any_of(tokens)
    if tokens:
        raise ValueError(f"`{tokens[0]}` is out of place")
    return found


def any_of(tokens: list[str]) -> Choices:
    found = all_of(tokens)
    while take(tokens, "OR"):
        found += all_of(tokens)
    return found


def all_of(tokens: list[str]) -> Choices:
    found = one(tokens)
    while take(tokens, "AND"):
        found = [left | right for right in one(tokens) for left in found]
    return found


def one(tokens: list[str]) -> Choices:
    if take(tokens, "("):
        found = any_of(tokens)
        if not take(tokens, ")"):
            raise ValueError("a `)` is missing")
        return found
    if not tokens or tokens[0] in {"AND", "OR", ")"}:
        raise ValueError("a licence is missing")
    return [frozenset([tokens.pop(0)])]


def take(tokens: list[str], token: str) -> bool:
    return tokens[:1] == [token] and bool(tokens.pop(0))
