"""Asks cargo which crates end up in the program, and finds the licence files that each one ships."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
LICENCE_FOLDER = re.compile(r"\.?licen[cs]es", re.IGNORECASE)
C_SUFFIXES = {".c", ".cc", ".cpp", ".cxx"}
NOT_BUILT = {"benches", "debian", "examples", "node_modules", "target", "test_data", "tests"}


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    licence: str | None
    repository: str = ""
    # The text of each licence file, by its path in the crate.
    texts: dict[str, str] = field(default_factory=dict)
    has_c_code: bool = False
    is_ours: bool = False

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def project(self) -> str:
        """`owner/name`, which the crates of one repository share."""
        return "/".join(self.repository.split("/")[3:5]).removesuffix(".git")

    @property
    def own_texts(self) -> dict[str, str]:
        """Without those of the code that it bundles."""
        return {path: text for path, text in self.texts.items() if "/" not in path or is_in_licence_folder(Path(path))}


def in_program(root: Path) -> list[Crate]:
    """Those of this machine's build, and those of the plugins that it embeds."""
    host = run(root, "rustc", "--print", "host-tuple").strip()
    plugins = [f"greenroom-{built.stem}" for built in (root / "plugins/dist").glob("*.wasm")]
    found = [*linked(root, ["greenroom-cli"], host), *linked(root / "plugins", plugins, "wasm32-unknown-unknown")]
    return sorted({str(crate): crate for crate in found}.values(), key=str)


def linked(workspace: Path, packages: list[str], target: str) -> Iterator[Crate]:
    # `cargo metadata` alone would add what only tests, macros and unused features need.
    chosen = [f"--package={package}" for package in packages]
    options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never", f"--target={target}"]
    wanted = {tuple(line.split()[:2]) for line in run(workspace, "cargo", "tree", *options, *chosen).splitlines()}
    metadata = run(workspace, "cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}")
    return (read(it) for it in json.loads(metadata)["packages"] if (it["name"], f"v{it['version']}") in wanted)


def read(package: dict[str, Any]) -> Crate:
    folder = Path(package["manifest_path"]).parent
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [path for path in files if NOT_BUILT.isdisjoint(path.parent.parts)]
    has_build_script = any("custom-build" in target["kind"] for target in package["targets"])
    return Crate(
        name=package["name"],
        version=package["version"],
        licence=package["license"],
        repository=package["repository"] or "",
        texts={str(path): (folder / path).read_text("utf-8", "replace") for path in files if is_licence(path)},
        has_c_code=has_build_script and any(path.suffix in C_SUFFIXES for path in files),
        is_ours=package["source"] is None,
    )


def is_licence(path: Path) -> bool:
    is_code = path.suffix in {".rs", ".h", ".js", ".py", *C_SUFFIXES}
    return not is_code and (bool(LICENCE_FILE.match(path.name)) or is_in_licence_folder(path))


def is_in_licence_folder(path: Path) -> bool:
    return bool(LICENCE_FOLDER.fullmatch(str(path.parent)))


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
