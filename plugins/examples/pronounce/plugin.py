"""A pronunciation dictionary for speech. It goes after `builtin`.

Whole words and phrases are replaced, the longest first. An entry matches in any case unless it has a capital, so `US`
leaves "us" alone. What an entry says is never replaced again.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from greenroom import Call, Segment
from greenroom.speech import Speech

# Thai, kana and Han have no spaces between words, so each of their characters counts as a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Accents and Indic vowel signs belong to their word, though `\w` leaves them out.
MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
WORD = re.compile(rf"(?:[^\W{UNSPACED}]|[{MARKS}])+")
TOKEN = re.compile(rf"{WORD.pattern}|\s+|.")


class Entry(NamedTuple):
    tokens: list[str]
    any_case: bool
    spoken: str

    def is_at(self, tokens: list[str], at: int) -> bool:
        found = tokens[at : at + len(self.tokens)]
        return ([token.lower() for token in found] if self.any_case else found) == self.tokens


@dataclass
class Pronounce(Speech):
    words: dict[str, str]

    def __post_init__(self) -> None:
        entries = [Entry(split(key.strip()), key == key.lower(), spoken) for key, spoken in self.words.items()]
        if not all(entry.tokens for entry in entries):
            raise ValueError("`words` has a blank entry; give it a word or remove it")
        self.spellings = ["".join(entry.tokens).lower() for entry in entries]
        self.longest = max((len(entry.tokens) for entry in entries), default=0)
        self.by_first_token: dict[str, list[Entry]] = {}
        for entry in sorted(entries, key=lambda entry: (-len(entry.tokens), entry.any_case)):
            self.by_first_token.setdefault(entry.tokens[0].lower(), []).append(entry)

    def speak(self, call: Call, segment: Segment) -> str:
        """A phrase may span segments, as "St. Louis" does, so this reads the reply so far and returns what is new."""
        return self.respell(segment.before + segment.text, segment.last)[len(segment.returned) :]

    def respell(self, text: str, is_whole: bool) -> str:
        """Stops short of an ending that more text could make into an entry."""
        written, tokens = TOKEN.findall(text), split(text)
        said: list[str] = []
        at = 0
        while at < len(tokens) and (is_whole or not self.may_begin_entry(tokens, at)):
            entry = next((it for it in self.by_first_token.get(tokens[at].lower(), ()) if it.is_at(tokens, at)), None)
            if entry is None:
                said.append(written[at])
                at += 1
                continue
            end = at + len(entry.tokens)
            # An entry such as `&` can touch a word, which must not run into it.
            before = " " if said and WORD.match(said[-1][-1:]) else ""
            after = " " if end < len(tokens) and WORD.match(tokens[end]) else ""
            said.append(before + entry.spoken + after if entry.spoken else before and after)
            at = end
        return "".join(said)

    def may_begin_entry(self, tokens: list[str], at: int) -> bool:
        if len(tokens) - at > self.longest:
            return False
        rest = "".join(tokens[at:]).lower()
        return any(spelling.startswith(rest) for spelling in self.spellings)


def split(text: str) -> list[str]:
    """Into words, gaps and other characters. All gaps are alike, and so are both apostrophes."""
    return [" " if token.isspace() else token for token in TOKEN.findall(text.replace("\u2019", "'"))]
