"""Which licences are accepted, and which texts must go with a crate. The lists are in policy.json."""

import json
from dataclasses import dataclass
from pathlib import Path

import spdx
from crates import Crate

HERE = Path(__file__).parent
POLICY = "scripts/licences/policy.json"
NOTICE = "<copyright notice>"


@dataclass(frozen=True)
class Policy:
    allowed: list[str]
    # A crate's manifest does not speak for the C that it bundles, so each is looked at once and entered here.
    c_code: dict[str, str]
    # For projects that publish their crates without the licence file, as that file has it.
    copyright_notices: dict[str, str]

    @staticmethod
    def read(path: Path) -> "Policy":
        return Policy(**json.loads(path.read_text("utf-8")))

    def objections(self, crates: list[Crate]) -> list[str]:
        return [f"{it}: {why}" for it in crates if not it.is_ours and (why := self.objection(it, crates))]

    def objection(self, crate: Crate, crates: list[Crate]) -> str | None:
        if not crate.licence:
            return "it declares no licence"
        if crate.has_c_code and crate.name not in self.c_code:
            return f"it bundles C code; enter that code's licence under `c_code` in {POLICY}"
        for expression in filter(None, [crate.licence, self.c_code.get(crate.name)]):
            try:
                if not self.accepted(expression):
                    return f"`{expression}` is not under `allowed` in {POLICY}"
            except ValueError as error:
                return f"`{expression}` is no licence expression: {error}"
        if not self.terms(crate, crates):
            return f"it ships no licence text; enter its project under `copyright_notices` in {POLICY}"
        return None

    def accepted(self, expression: str) -> spdx.Choices:
        return [choice for choice in spdx.choices(expression) if choice.issubset(self.allowed)]

    def terms(self, crate: Crate, crates: list[Crate]) -> dict[str, str]:
        """The texts of the crate's own licence, each under a note of where it is from."""
        if crate.own_texts or crate.is_ours:
            return crate.own_texts
        for sibling in crates:
            is_alike = (sibling.project, sibling.licence) == (crate.project, crate.licence)
            if crate.project and is_alike and sibling.own_texts:
                return {f"{path} of {sibling.name}": text for path, text in sibling.own_texts.items()}
        standard = (self.standard_texts(crate, choice) for choice in self.accepted(crate.licence or ""))
        return next(filter(None, standard), {})

    def standard_texts(self, crate: Crate, licences: frozenset[str]) -> dict[str, str]:
        texts = {}
        for name in sorted(part for licence in licences for part in licence.split(" WITH ")):
            path, notice = HERE / "texts" / f"{name}.txt", self.copyright_notices.get(crate.project, "")
            if not path.exists() or (NOTICE in (text := path.read_text("utf-8")) and not notice):
                return {}
            texts[f"the standard text of {name}"] = text.replace(NOTICE, notice)
        return texts
