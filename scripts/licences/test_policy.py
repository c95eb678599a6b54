"""The check can fail, and a crate that passes has its texts."""

import json
import subprocess
import sys
import tempfile
import unittest
from dataclasses import asdict, replace
from pathlib import Path

import crates
from crates import Crate
from main import notices
from policy import HERE, Policy

POLICY = Policy(["MIT", "Apache-2.0"], {"known-sys": "MIT", "viral-sys": "GPL-3.0-only"}, {"ada/bare": "Copyright Ada"})
PLAIN = Crate("plain", "1.0.0", "MIT", "https://example.com/bram/plain", {"LICENSE": "Copyright Bram"})
BARE = Crate("bare", "1.0.0", "MIT", "https://example.com/ada/bare.git")


class Check(unittest.TestCase):
    def refuses(self, crate: Crate, words: str) -> None:
        [objection] = POLICY.objections([crate])
        self.assertIn(f"{crate.name} 1.0.0: ", objection)
        self.assertIn(words, objection)

    def test_one_allowed_choice_is_enough(self) -> None:
        for licence in ["MIT", "GPL-3.0 OR MIT", "GPL-3.0/MIT", "(ISC OR MIT) AND Apache-2.0", "MIT OR ISC AND Zlib"]:
            self.assertEqual(POLICY.objections([replace(PLAIN, licence=licence)]), [], licence)

    def test_every_part_of_that_choice_must_be_allowed(self) -> None:
        for licence in ["GPL-3.0", "MIT AND GPL-3.0", "(MIT OR ISC) AND Zlib", "MIT WITH Commons-Clause", "MIT-0"]:
            self.refuses(replace(PLAIN, licence=licence), "is not under `allowed`")

    def test_a_missing_or_garbled_licence_is_refused(self) -> None:
        self.refuses(replace(PLAIN, licence=None), "declares no licence")
        for licence in ["MIT OR", "(MIT", "MIT)", "MIT GPL-3.0", "MIT, GPL-3.0"]:
            self.refuses(replace(PLAIN, licence=licence), "is no licence expression")

    def test_bundled_c_code_counts(self) -> None:
        self.assertEqual(POLICY.objections([replace(PLAIN, name="known-sys", has_c_code=True)]), [])
        self.refuses(replace(PLAIN, name="new-sys", has_c_code=True), "bundles C code")
        self.refuses(replace(PLAIN, name="viral-sys", has_c_code=True), "`GPL-3.0-only` is not under")

    def test_a_crate_with_no_text_and_no_known_holder_is_refused(self) -> None:
        self.refuses(replace(PLAIN, texts={"vendor/LICENSE": "Someone else's"}), "ships no licence text")

    def test_the_program_fails_a_stricter_list(self) -> None:
        policy = Policy.read(HERE / "policy.json")
        policy.allowed.remove("MPL-2.0")
        with tempfile.TemporaryDirectory() as folder:
            stricter, out = Path(folder, "policy.json"), Path(folder, "out")
            stricter.write_text(json.dumps(asdict(policy)))
            command = [sys.executable, str(HERE / "main.py"), f"--policy={stricter}", f"--out={out}"]
            ended = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual((ended.returncode, out.exists()), (1, False))
            self.assertRegex(ended.stderr, r"error: symphonia \S+: `MPL-2.0` is not under `allowed`")


class Texts(unittest.TestCase):
    def test_a_missing_text_is_a_siblings_or_the_standard_one(self) -> None:
        sibling = Crate("plain-core", "1.0.0", "MIT", "https://example.com/bram/plain/tree/main/core")
        written = notices(POLICY, [BARE, PLAIN, sibling])
        self.assertIn("plain 1.0.0: LICENSE\nplain-core 1.0.0: LICENSE of plain\n", written)
        self.assertEqual(written.count("Copyright Bram"), 1)
        self.assertIn("Copyright Ada\n\nPermission is hereby granted", written)

    def test_the_files_of_bundled_code_are_found(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name in ["LICENSES/MIT.txt", "lib/COPYING", "lib/a.c", "src/copying.rs", "tests/LICENSE"]:
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(name)
            package = {"name": "a-sys", "version": "1", "license": "MIT", "repository": None, "source": "registry"}
            built = {"manifest_path": f"{folder}/Cargo.toml", "targets": [{"kind": ["custom-build"]}]}
            crate = crates.read({**package, **built})
        self.assertEqual((list(crate.texts), crate.has_c_code), (["LICENSES/MIT.txt", "lib/COPYING"], True))
        self.assertEqual(list(crate.own_texts), ["LICENSES/MIT.txt"])
