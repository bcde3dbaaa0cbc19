"""Clips in character files, and the first motions that `sinew import` makes of a folder."""

import base64
import json
import math
import struct
from collections.abc import Callable
from pathlib import Path

from harness import Case, Json, main, sinew

CHANNELS = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"


class Clips(Case):
    def setUp(self) -> None:
        super().setUp()
        self.rig = json.loads(self.mannequin()[0].read_text("utf-8"))["rig"]
        self.bones = [bone for bone in self.rig["bones"] if bone["name"] in self.rig["humanoid"]]

    def joint(self, bone: Json, prefix: str, scale: float) -> str:
        offset = " ".join(str(scale * each) for each in bone["translation"])
        children = "".join("JOINT " + self.joint(child, prefix, scale) for child in self.bones
                           if child.get("parent") == bone["name"])
        return f"{prefix}{bone['name']}\n{{\nOFFSET {offset}\n{CHANNELS}\n{children}}}\n"

    def bvh(self, name: str, speed: float = 0, prefix: str = "", scale: float = 1,
            swing: Callable[[float], float] = lambda time: 20 * math.sin(2 * math.pi * time),
            drift: float = 0) -> Path:
        """A second in which the hips travel along +Z, and the left arm swings."""
        rows = []
        for time in (i / 30 for i in range(31)):
            for bone in self.bones:
                x, y, z = (scale * each for each in bone["translation"])
                x += drift * time * (bone["name"] == "Hips")
                rows.append(f"{x} {y} {z + speed * time * (bone['name'] == 'Hips')} "
                            f"{swing(time) * (bone['name'] == 'LeftUpperArm')} 0 0 ")
            rows.append("\n")
        return self.write(name, f"HIERARCHY\nROOT {self.joint(self.bones[0], prefix, scale)}"
                          f"MOTION\nFrames: 31\nFrame Time: {1 / 30}\n{''.join(rows)}")

    def playing(self, clip: Json, **motion: Json) -> Path:
        motions = [{"name": "only", "clips": [{"clip": "it"}], **motion}]
        return self.character({"rig": self.rig, "clips": {"it": clip},
                               "stack": [{"name": "body", "animate": {"motions": motions}}]})

    def ticks(self, count: int) -> Path:
        return self.frames({"tick": tick} for tick in range(count))

    def test_a_clip_of_another_skeleton_plays_as_run_plays_its_file(self) -> None:
        file = self.bvh("wave.bvh", 1, "mixamorig:", 1.3)
        wanted = self.lines("run", self.character({"rig": self.rig}), "--clip", file, "--unit", 1,
                            "--space", "world")
        got = self.lines("run", self.playing({"file": "wave.bvh", "unit": 1}, loop=False),
                         "--frames", self.ticks(61), "--space", "world")
        self.assertEqual(len(wanted), 61)
        self.assertGreater(got[15]["bones"]["LeftHand"]["translation"][1], 1.5)
        for ours, theirs in zip(got, wanted):
            for name, bone in theirs["bones"].items():
                self.assert_near(ours["bones"][name]["translation"], bone["translation"], 0.002)

    def test_import_prints_a_file_that_holds_its_clips(self) -> None:
        file = self.bvh("wave.bvh")
        character = self.playing({"file": "wave.bvh", "markers": [{"name": "up", "time": 0.25}]})
        wanted = self.output("run", character, "--frames", self.ticks(20))
        whole = self.write("whole.json", self.output("import", character))
        file.unlink()
        self.assertEqual(self.output("run", whole, "--frames", self.ticks(20)), wanted)
        self.assertEqual(self.output("run", whole, "--frames", self.ticks(20), "--server",
                                     self.serve()), wanted)
        self.assertIn('"up"', wanted.splitlines()[15])

    def test_run_plays_a_character_files_clip_with_the_same_sampler(self) -> None:
        self.bvh("wave.bvh", 1)
        whole = self.write("whole.json", self.output(
            "import", self.playing({"file": "wave.bvh", "unit": 1}, loop=False)))
        wanted = self.lines("run", whole, "--frames", self.ticks(61))
        bare = self.character({"rig": self.rig})
        got = self.lines("run", bare, "--clip", whole, "--animation", "it")
        self.assertEqual(len(got), 61)
        for ours, theirs in zip(got, wanted):
            for name, part in ("LeftUpperArm", "rotation"), ("Hips", "translation"):
                self.assert_near(ours["bones"][name][part], theirs["bones"][name][part], 1e-6)
        self.assert_fails(sinew("run", bare, "--clip", whole, "--animation", "is"), 1, '"it"')
        itself = self.playing({"file": "character.json"})
        self.assert_fails(sinew("import", itself), 1, "clips.it", "is a character file")

    def test_import_places_a_folders_gaits_by_their_speeds(self) -> None:
        (self.folder / "pack").mkdir()
        for name, speed in {"Idle": 0, "Sad Idle": 0, "Walking": 1.25, "RunBackward": -3,
                            "crouch_walk": 1, "Dying": 1, "Taunt": 0}.items():
            self.bvh(f"pack/{name}.BVH", speed)
        bare = self.character({"rig": self.rig})
        made = json.loads(self.output("import", bare, "--clips", self.folder / "pack"))
        motions = made["stack"][0]["animate"]["motions"]
        self.assertEqual([motion["name"] for motion in motions], ["move", "crouch", "death"])
        self.assertEqual({clip["clip"]: clip.get("at") for clip in motions[0]["clips"]},
                         {"Idle": None, "Walking": [0, 0, 1.25], "RunBackward": [0, 0, -3]})
        frames = self.frames({"tick": tick, "root": {"translation": [0, 0, tick / 48]}}
                             for tick in range(50))
        last = self.lines("run", self.character(made), "--frames", frames)[-1]
        self.assert_near(last["bones"]["Hips"]["translation"], [0, 0.95, 0], 0.002)
        bare = self.character({"rig": self.rig})
        self.assert_fails(sinew("import", bare, "--clips", self.folder / "pack/Taunt.BVH"), 1,
                          "named like an idle")

    def pack(self, speeds: dict[str, float]) -> Path:
        (self.folder / "pack").mkdir()
        for name, speed in speeds.items():
            self.bvh(f"pack/{name}.bvh", speed)
        return self.folder / "pack"

    def guess(self, pack: Path) -> tuple[Json, str]:
        """Each motion's clips with their places, and what was said."""
        done = sinew("import", self.character({"rig": self.rig}), "--clips", pack)
        self.assertEqual(done.returncode, 0, done.stderr)
        return {motion["name"]: {clip["clip"]: clip.get("at") for clip in motion["clips"]}
                for motion in json.loads(done.stdout)["stack"][0]["animate"]["motions"]
                }, done.stderr

    def tail(self, name: str) -> Path:
        """Another creature, which shares only a bone that stays still."""
        return self.write(name, "HIERARCHY\nROOT Hips\n{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n"
                          "JOINT fin\n{\nOFFSET 0 0 1\nCHANNELS 1 Zrotation\n}\n}\n"
                          "MOTION\nFrames: 2\nFrame Time: 1\n0 0\n0 30\n")

    def test_import_passes_over_what_it_cannot_use(self) -> None:
        pack = self.pack({"Idle": 0, "Run Fast": 4})
        self.tail("pack/Run.bvh")
        self.write("pack/notes.fbx", "nothing")
        motions, said = self.guess(pack)
        self.assertEqual(motions, {"move": {"Idle": None, "Run Fast": [0, 0, 4]}})
        self.assertIn('"notes.fbx" is left out', said)
        self.assertIn('Run.bvh: "Run" is left out: matches no bone', said)
        self.assert_fails(sinew("import", self.playing({"file": "pack/Run.bvh"})), 1, "clips.it",
                          "matches no bone")

    def test_import_says_what_it_picked_and_what_is_missing(self) -> None:
        pack = self.pack({"Idle": 0, "Run_A": 3, "Run_B": 4, "Walk_B": -1, "Walk_Start": 0.5,
                          "Walk_Loop": 1, "Dodge_Backward": -1, "Dodge_Forward": 1,
                          "Dodge_Right": 0, "Death_A": 0, "Death_B": 0, "Death_C": 0,
                          "Jump_Loop": 0, "Jump_Start": 0})
        self.bvh("pack/Strafe_Left.bvh", 1, drift=1.75)
        motions, said = self.guess(pack)
        self.assertEqual(motions, {
            "move": {"Idle": None, "Run_A": [0, 0, 3], "Walk_B": [0, 0, -1], "Walk_Loop": [0, 0, 1],
                     "Strafe_Left": [1.75, 0, 1]},
            "jump": {"Jump_Start": None}, "roll": {"Dodge_Forward": None},
            "death": {"Death_A": None}})
        self.assertIn('picked for "roll": Dodge_Forward\n', said)
        self.assertIn('"move" has no clip for: right\n', said)

    def test_a_warning_is_given_once_however_many_clips_share_the_file(self) -> None:
        self.write("arm.bvh", "HIERARCHY\nROOT LeftHand\n{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n}\n"
                   "MOTION\nFrames: 1\nFrame Time: 1\n5\n")
        clips = {name: {"file": "arm.bvh", "unit": 1} for name in "abc"}
        done = sinew("import", self.character({"rig": self.rig, "clips": clips}))
        self.assertEqual((done.returncode, done.stderr.count("by name alone")), (0, 1), done.stderr)

    def test_taking_the_first_of_many_animations_is_told(self) -> None:
        keys = base64.b64encode(struct.pack("<4f", 0, 0, 1, 0)).decode()
        animation = {"samplers": [{"input": 0, "output": 1}],
                     "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}
        self.write("two.gltf", json.dumps({
            "asset": {"version": "2.0"}, "nodes": [{"name": "Hips"}], "skins": [{"joints": [0]}],
            "buffers": [{"byteLength": 16, "uri": f"data:application/octet-stream;base64,{keys}"}],
            "bufferViews": [{"buffer": 0, "byteLength": 16}],
            "accessors": [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 1,
                           "type": kind} for offset, kind in ((0, "SCALAR"), (4, "VEC3"))],
            "animations": [{"name": name, **animation} for name in ("one", "two")]}))
        self.assert_fails(sinew("import", self.playing({"file": "two.gltf"})), 0,
                          'has 2 animations, and the first, "one", is taken')
        done = sinew("import", self.playing({"file": "two.gltf", "animation": "one"}))
        self.assertNotIn("animations", done.stderr)

    def test_a_clip_may_be_longer_than_a_message_but_not_than_a_batch(self) -> None:
        self.bvh("wave.bvh")
        markers = [{"name": f"{i:060}", "time": 0} for i in range(256)]
        run = ["run", self.playing({"file": "wave.bvh", "markers": markers}), "--frames",
               self.ticks(1)]
        server = self.serve("tcp://127.0.0.1:0", "--message-bytes=4096")
        self.assertEqual(self.output(*run, "--server", server), self.output(*run))
        server = self.serve("tcp://127.0.0.1:0", "--message-bytes=4096", "--batch-bytes=16384")
        self.assert_fails(sinew(*run, "--server", server), 1, '"it" takes', "batch_bytes")

    def test_inspect_lists_clips_and_motions(self) -> None:
        self.bvh("jog.bvh", 3)
        text = self.output("inspect", self.playing(
            {"file": "jog.bvh", "root_motion": True, "markers": [{"name": "step", "time": 0.25}]}))
        self.assertRegex(text, r"Clips: 1\n +1.00 s  it: [\d.]+ KB, root motion of 3.00 m and 0 "
                               r'degrees, "step" at 0.25 s\n')
        self.assertIn("  body: animate\n    only (loops): it\n", text)
        self.assertIn("None found", text)

    def test_inspect_finds_loops_that_do_not_close(self) -> None:
        self.bvh("jog.bvh", 3)
        self.bvh("raise.bvh", swing=lambda time: 90 * time)
        for file, mistake in ("jog.bvh", "travels 3.00 m"), ("raise.bvh", "not end as it begins"):
            self.assertIn(mistake, self.output("inspect", self.playing({"file": file})))
            self.assertIn("None found",
                          self.output("inspect", self.playing({"file": file}, loop=False)))

    def test_a_clip_of_version_1_still_plays(self) -> None:
        sample = Path(__file__).parent / "samples/clip-1.json"
        pose = self.lines("run", sample, "--frames", self.ticks(16))[-1]
        self.assert_near(pose["bones"]["arm"]["rotation"], [0, 0, math.sin(math.radians(10)),
                                                            math.cos(math.radians(10))], 0.001)
        self.assert_near(pose["bones"]["base"]["translation"], [0, 1.25, 0], 0.002)

    def test_bad_clips_are_refused_by_name(self) -> None:
        self.write("cut.bvh", self.bvh("wave.bvh").read_text("utf-8")[:300])
        self.write("worm.bvh", "HIERARCHY\nROOT worm\n{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\n}\n"
                   "MOTION\nFrames: 1\nFrame Time: 1\n5\n")
        cases: list[tuple[Json, str]] = [
            ({"file": "gone.bvh"}, "gone.bvh"), ({"file": "cut.bvh"}, "cut.bvh"),
            ({"file": "worm.bvh", "unit": 1}, "matches no bone"), ({}, "needs a"),
            ({"data": "AAAA", "root_motion": True}, "root_motion: was fixed when"),
            ({"file": "wave.bvh", "tolerance": 0}, "tolerance.*1e-05"),
            ({"data": "AAAA"}, "is not a Sinew clip"), ({"data": "*"}, "base64"),
            ({"file": "wave.bvh", "markers": [{"name": "late", "time": 2}]}, "markers.0.time")]
        for clip, cause in cases:
            done = sinew("run", self.playing(clip), "--frames", self.ticks(1))
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertRegex(done.stderr.splitlines()[-1], rf"clips\.it.*{cause}")


if __name__ == "__main__":
    main()
