"""Checks the licences of all that is compiled into the program, and can write out their texts."""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from crates import Crate, in_program, run
from policy import HERE, Policy

RULE = "=" * 100
PREFACE = """\
The greenroom program, and the plugins inside it, contain the crates below and Rust's standard library. Their licences
are theirs, and say nothing of Greenroom's own code. None of them is modified. The source of each, as the MPL-2.0 asks
it to be available, is the published crate of that name and version.
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="write the texts there")
    parser.add_argument("--policy", type=Path, metavar="FILE", default=HERE / "policy.json", help="another allow-list")
    arguments = parser.parse_args()
    root = HERE.resolve().parents[1]
    try:
        policy, crates = Policy.read(arguments.policy), in_program(root)
        objections = policy.objections(crates)
        if arguments.out and not objections:
            arguments.out.mkdir(parents=True, exist_ok=True)
            (arguments.out / "crates.txt").write_text(notices(policy, crates), "utf-8")
            copy_notices_of_rust(root, arguments.out)
    except (OSError, TypeError, ValueError, subprocess.CalledProcessError) as error:
        objections = [str(error)]
    for objection in objections:
        print(f"error: {objection}", file=sys.stderr)
    if not objections:
        print(f"The licences of all {sum(not crate.is_ours for crate in crates)} crates are allowed.", file=sys.stderr)
    return 1 if objections else 0


def notices(policy: Policy, crates: list[Crate]) -> str:
    """A list of the crates, and then each distinct text once."""
    listed, users = [], defaultdict(list)
    for crate in crates:
        if not crate.is_ours:
            c_code = f"; its C code: {policy.c_code[crate.name]}" if crate.has_c_code else ""
            listed.append(f"{crate}: {crate.licence}{c_code} {crate.repository}".rstrip())
        # Of our own crates, these are the licences of files that they embed.
        for origin, text in (policy.terms(crate, crates) | crate.texts).items():
            users[text.strip("\n")].append(f"{crate}: {origin}")
    texts = ["\n".join([RULE, *names, RULE, "", text, ""]) for text, names in users.items()]
    return "\n".join([PREFACE, *listed, "", *texts])


def copy_notices_of_rust(root: Path, out: Path) -> None:
    shipped = Path(run(root, "rustc", "--print", "sysroot").strip()) / "share/doc/rust/COPYRIGHT-library.html"
    if shipped.exists():
        shutil.copyfile(shipped, out / "rust-standard-library.html")
    else:
        # A distribution's Rust keeps that file elsewhere, or not at all.
        terms = (HERE / "texts/Apache-2.0.txt").read_text("utf-8")
        (out / "rust-standard-library.txt").write_text(f"Copyright The Rust Project Developers\n{terms}", "utf-8")


if __name__ == "__main__":
    sys.exit(main())
