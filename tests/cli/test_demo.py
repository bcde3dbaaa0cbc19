"""What a newcomer runs first: the demo, the built-in character and the README's program."""

import json
import os
import re
import subprocess

from harness import PATIENCE, SOURCE, Case, degrees_between, main, parse_lines

IDENTITY = [0.0, 0.0, 0.0, 1.0]


def figures(label: str, report: str) -> list[float]:
    line, = (line for line in report.splitlines() if line.startswith(label))
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", line)]


class Demo(Case):
    def test_the_flinch_peaks_at_the_strength_of_the_hit_and_recovers(self) -> None:
        report = self.output("demo")
        strength = figures("Hit", report)[0]
        peak, _, left, _ = figures("Spine", report)
        self.assertAlmostEqual(peak, strength, delta=0.2)
        self.assertLess(left, 0.2)

    def test_a_server_changes_only_the_first_line_and_the_times(self) -> None:
        url = self.serve()
        served, local = self.output("demo", "--server", url), self.output("demo")
        self.assertIn(url, served.splitlines()[0])
        self.assertEqual(served.splitlines()[1:-1], local.splitlines()[1:-1])
        self.assertGreater(figures("Round trip", served)[0], 0)

    def test_its_files_give_the_swings_that_it_reports(self) -> None:
        character, walk = self.mannequin()
        lines, report = self.lines("run", character, "--frames", walk), self.output("demo")
        for part in "Hair", "Tail":
            angles = [degrees_between(line["bones"][f"{part}1"]["rotation"], IDENTITY)
                      for line in lines]
            self.assert_near(figures(part, report), [min(angles), max(angles)], 0.1)
            self.assertGreater(max(angles) - min(angles), 10)

    def test_the_walk_keeps_a_foot_on_the_floor_and_that_foot_nearly_still(self) -> None:
        character, walk = self.mannequin()
        bare = self.character({**json.loads(character.read_text("utf-8")), "stack": []})
        frames = self.frames({**frame, "events": []} for frame in parse_lines(walk.read_text()))
        lines = self.lines("run", bare, "--frames", frames, "--space", "world")
        feet = [[line["bones"][f"{side}Foot"]["translation"] for side in ("Left", "Right")]
                for line in lines]
        for before, after in zip(feet, feet[1:]):
            self.assertAlmostEqual(min(foot[1] for foot in after), 0.08, delta=0.005)
            slide = min(abs(a[0] - b[0]) + abs(a[2] - b[2]) for a, b in zip(before, after))
            self.assertLess(slide * 60, 0.35, "metres a second")


class Readme(Case):
    def test_it_shows_the_program_that_the_build_compiles(self) -> None:
        program = (SOURCE / "client/examples/hello.c").read_text("utf-8")
        self.assertIn(f"```c\n{program}```", (SOURCE / "README.md").read_text("utf-8"))

    def test_that_program_gets_poses_from_a_server(self) -> None:
        character, _ = self.mannequin()
        bones = len(json.loads(character.read_text("utf-8"))["rig"]["bones"])
        done = subprocess.run([os.environ["SINEW_HELLO"], str(character), self.serve()],
                              capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.splitlines()[30], f"0.50 s: {bones} bones at z = 0.70")


if __name__ == "__main__":
    main()
