"""Runs ./dev in a copy of the tree, on what looks like a machine that has yet to install nanopb.

Meson is real. Wrappers hide nanopb until ./dev installs it, and keep the compiling to one example.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

# $real is the wrapped program, and the file $INSTALLED stands for the nanopb packages.
WRAPPERS = {
    "sudo": 'exec "$@"',
    "apt-get": '[[ $* != *install*nanopb* ]] || touch "$INSTALLED"',
    "dpkg-query": '[[ -f $INSTALLED || $* != *nanopb* ]] && exec "$real" "$@"',
    "cc": """
        [[ -f $INSTALLED ]] || for argument in "$@"; do
            [[ $argument != *protobuf-nanopb* ]] || exit 1
            [[ $argument != *.c ]] || ! grep -q '<pb.h>' "$argument" || exit 1
        done
        exec "$real" "$@"
    """,
    "ninja": """
        [[ $1 == -C ]] || exec "$real" "$@"
        ln -sf "$BUILT"/{sinew,sinewd} build
        device=client/examples/nanopb/device
        ! grep -q "^build $device:" build/build.ninja || "$real" -C build "$device"
    """,
    "clang-tidy": """
        [[ $* == *nanopb/device.c* ]] || exit 0
        touch tidied
        for argument in "$@"; do
            [[ $argument == *.c && $argument != */device.c ]] || kept+=("$argument")
        done
        exec "$real" "${kept[@]}"
    """,
}


def not_source(folder, names):
    builds = [name for name in names if Path(folder) == SOURCE and name.startswith("build")]
    return [".git", "node_modules", *builds]


class Order(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tree, self.installed = folder / "sinew", folder / "installed"
        shutil.copytree(SOURCE, self.tree, symlinks=True, ignore=not_source)
        for name, body in WRAPPERS.items():
            (folder / name).write_text(f"#!/bin/bash\nreal='{shutil.which(name)}'\n{body}\n")
            (folder / name).chmod(0o755)
        self.environment = os.environ | {
            "PATH": f"{folder}:{os.environ['PATH']}", "CC": str(folder / "cc"),
            "INSTALLED": str(self.installed), "BUILT": str(SOURCE / "build")}

    def dev(self, command):
        done = subprocess.run([self.tree / "dev", command], env=self.environment, timeout=600,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)

    def introspect(self, what):
        text = (self.tree / f"build/meson-info/intro-{what}.json").read_text()
        return {item["name"]: item.get("value") for item in json.loads(text)}

    def test_the_demo_then_a_check_then_a_plain_build(self):
        self.dev("demo")
        self.assertFalse(self.installed.exists())
        self.assertNotIn("device", self.introspect("targets"))
        plain = self.introspect("buildoptions")

        # It starts from the same build as ./dev test, and fails if that lacks the nanopb example.
        self.dev("tidy")
        self.assertTrue((self.tree / "tidied").exists())
        self.assertNotEqual(self.introspect("buildoptions"), plain)

        self.dev("build")
        self.assertEqual(self.introspect("buildoptions"), plain)


if __name__ == "__main__":
    unittest.main()
