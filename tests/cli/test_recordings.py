"""Plays each case under tests/cases, and compares the poses with those recorded."""

import json
import math
from functools import partialmethod
from pathlib import Path

from harness import SOURCE, Case, degrees_between, main, parse_lines


class Recordings(Case):
    def compare(self, folder: Path) -> None:
        case = json.loads((folder / "case.json").read_text("utf-8"))
        lines = self.lines("run", "character.json", "--frames", "frames.jsonl", cwd=folder)
        poses = {line["tick"]: line["bones"] for line in lines}
        recorded = parse_lines((folder / "expected.jsonl").read_text("utf-8"))
        self.assertTrue(recorded)
        for line in recorded:
            for name, wanted in line["bones"].items():
                got, where = poses[line["tick"]][name], f"{name} at tick {line['tick']}"
                self.assertLessEqual(degrees_between(got["rotation"], wanted["rotation"]),
                                     case["degrees"], where)
                self.assertLessEqual(math.dist(got["translation"], wanted["translation"]),
                                     case["metres"], where)


if __name__ == "__main__":
    for file in (SOURCE / "tests/cases").glob("*/*/case.json"):
        setattr(Recordings, f"test_{file.parent.name}",
                partialmethod(Recordings.compare, file.parent))
    main()
