"""Puts each kind of fault into a small, sound tree, and sees what check_layers.py says of it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import check_layers

SOUND = {f"{name}/meson.build": "" for name in check_layers.COMPONENTS} | {
    "core/meson.build": "subdir('support')\nsubdir('math')\nsubdir('world')\n",
    "core/support/text.h": "",
    "core/math/vector.h": '#include "support/text.h"\n',
    "core/world/world.h": '#include "math/vector.h"\n',
    "core/world/world.c": '#include "world/world.h"\n',
    "server/meson.build": "subdir('room')\nsubdir('io')\nsubdir('worker')\n",
    "server/room/room.c": '#include "support/text.h"\n#include "sinew/v1/event.pb-c.h"\n',
    "server/io/loop.h": "#include <uv.h>\n",
    "server/main.c": '#include "io/loop.h"\n#include <uv.h>\n',
}


def c_files(folder, count):
    return {f"{folder}/{number}.c": "" for number in range(count)}


class Layers(unittest.TestCase):
    def tree(self, changes):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in (SOUND | changes).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    def assert_one_fault(self, changes, place, words):
        fault, = check_layers.faults(self.tree(changes))
        self.assertTrue(fault.startswith(place), fault)
        self.assertIn(words, fault)

    def test_each_bad_include_is_named(self):
        for file, header, words in [
            ("core/math/bad.c", '"world/world.h"', "higher layer"),
            ("core/world/bad.c", '"../math/vector.h"', "must be written from core/"),
            ("core/world/bad.c", '"world.h"', "must be written from core/"),
            ("server/room/bad.c", '"math/vector.h"', "not among what server/ may include"),
            ("core/world/bad.c", '"io/loop.h"', "not among what core/ may include"),
            ("server/room/bad.c", "<uv.h>", "libuv"),
            ("client/c/bad.c", "<uv.h>", "libuv"),
            ("core/stray/bad.c", '"math/vector.h"', "no subdir() line"),
        ]:
            with self.subTest(file=file, header=header):
                self.assert_one_fault({file: f"#include {header}\n"}, file, words)

    def test_a_layer_cannot_include_the_loose_files_on_top(self):
        self.assert_one_fault({"server/server.h": "", "server/io/bad.c": '#include "server.h"\n'},
                              "server/io/bad.c", "higher layer")

    def test_only_modifiers_may_crowd_a_folder(self):
        most = check_layers.MOST_C_FILES
        for folder in "core/math", "tests/core":
            self.assert_one_fault(c_files(folder, most + 1), folder, "split it")
        roomy = c_files("core/math", most) | c_files("tests/core/modifiers", most + 1)
        self.assertEqual(list(check_layers.faults(self.tree(roomy))), [])

    def test_the_exit_status_tells_a_sound_tree_from_a_faulty_one(self):
        for changes, status in ({}, 0), ({"core/stray/bad.c": ""}, 1):
            done = subprocess.run([sys.executable, check_layers.__file__, self.tree(changes)],
                                  capture_output=True, text=True)
            self.assertEqual((done.returncode, "bad.c" in done.stderr), (status, bool(status)))


if __name__ == "__main__":
    unittest.main()
