"""sinew bench: what it runs and reports, never how fast."""

import struct
from typing import Any

from harness import SOURCE, Case, Json, main, sinew
from scenes import figure

SPRINGS = SOURCE / "tests/bench/springs"


def checksum(poses: list[Json]) -> str:
    """FNV-1a over each bone's ten floats."""
    total = 0xCBF29CE484222325
    for bones in poses:
        for bone in bones.values():
            for byte in struct.pack("10f", *bone["translation"], *bone["rotation"], *bone["scale"]):
                total = (total ^ byte) * 0x100000001B3 % 2**64
    return f"{total:016x}"


class Bench(Case):
    def springs(self, *more: object, **options: Any) -> Json:
        report, = self.lines("bench", SPRINGS / "character.json", "--frames",
                             SPRINGS / "frames.jsonl", "--characters", 3, "--ticks", 150, *more,
                             **options)
        return report

    def test_scalar_and_vector_kernels_give_one_checksum(self) -> None:
        best, scalar = self.springs(), self.springs(simd="scalar")
        self.assertEqual(scalar["simd"], "scalar")
        self.assertEqual(best["checksum"], scalar["checksum"])
        self.assertGreater(best["ns_per_character_tick"], 0)

    def test_rounds_and_each_leave_the_checksum_alone(self) -> None:
        self.assertEqual(self.springs("--rounds", 2, "--each")["checksum"],
                         self.springs()["checksum"])

    def test_each_character_loops_the_frames_from_its_own_phase(self) -> None:
        character = self.character(figure({"spring_chain": {
            "chains": [{"root_bone": "Hips", "end_bone": "Head"}]}}))
        roots = [{"translation": [x, 0, x * x]} for x in (0, 0.1, 0.3, 0.2)]

        def last_pose(phase: int) -> Json:
            frames = self.frames({"tick": t, "root": roots[(phase + t) % 4]} for t in range(7))
            return self.lines("run", character, "--frames", frames)[-1]["bones"]

        wanted = checksum([last_pose(0), last_pose(2)])
        loop = self.frames({"time": 5 * i, "root": root} for i, root in enumerate(roots))
        report, = self.lines("bench", character, "--frames", loop, "--characters", 2, "--ticks", 7)
        self.assertEqual(report["checksum"], wanted)

    def test_each_lists_the_whole_stack(self) -> None:
        character = self.character(figure({"name": "gaze", "look_at": {"bone": "Head"}},
                                          {"hit_reaction": {}, "active": False}))
        report, = self.lines("bench", character, "--frames", self.frames([{"time": 0}]), "--each",
                             "--ticks", 5)
        self.assertEqual([(entry["name"], entry["type"]) for entry in report["modifiers"]],
                         [("gaze", "look_at"), ("hit_reaction", "hit_reaction")])
        self.assertGreater(report["ns_with_none_active"], 0)

    def test_a_refused_frame_is_named_by_its_line(self) -> None:
        frames = self.frames([{"time": 0}, {"time": 1, "variables": {"nobody": 1}}, {"time": 2}])
        done = sinew("bench", self.character(figure()), "--frames", frames)
        self.assert_fails(done, 1, "frames.jsonl:2: variables", "nobody")

    def test_an_empty_frames_file_is_refused(self) -> None:
        done = sinew("bench", self.character(figure()), "--frames", self.frames([]))
        self.assert_fails(done, 1, "frames.jsonl: holds no frames")


if __name__ == "__main__":
    main()
