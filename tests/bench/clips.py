"""Times one clip and a blend of four against the springs scene, and weighs the clips.

The clips are those of Quaternius's Universal Animation Library, which the repository does not hold.
"""

import argparse
import base64
import json
import math
import tempfile
from pathlib import Path
from typing import Any

from compare import bench, best_of, report_of

PLACES = {"Walk_Loop": [-1, 0, -1], "Jog_Fwd_Loop": [1, 0, -1], "Sprint_Loop": [1, 0, 1],
          "Crouch_Fwd_Loop": [-1, 0, 1]}


def character(library: Path, names: list[str]) -> dict[str, Any]:
    motion = {"name": "move", "clips": [{"clip": name, "at": PLACES[name]} for name in names]}
    return {"rig": {"file": str(library)}, "variables": {"mix": [0, 0, 0]},
            "clips": {name: {"file": str(library), "animation": name} for name in names},
            "stack": [{"bindings": {"position": "mix"}, "animate": {"motions": [motion]}}]}


def race(sinew: str, folder: Path) -> dict[str, float]:
    """Nanoseconds for each character and tick."""
    costs = {"springs": bench(sinew, "springs", 100, 600, 3)["ns_per_character_tick"]}
    for name, crowd in ("one", 100), ("four", 100), ("four", 1000):
        report = report_of(sinew, "bench", folder / f"{name}.json", "--frames", folder / "frames",
                           "--characters", crowd, "--ticks", 60000 // crowd, "--rounds", 3)
        costs[f"{name}, {crowd} characters"] = report["ns_per_character_tick"]
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", help="the program to time")
    parser.add_argument("library", type=Path, help="the library's glTF file")
    given = parser.parse_args()
    library = given.library.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "one.json").write_text(json.dumps(character(library, ["Jog_Fwd_Loop"])), "utf-8")
        (folder / "four.json").write_text(json.dumps(character(library, list(PLACES))), "utf-8")
        turns = (tick * math.pi / 60 for tick in range(120))
        (folder / "frames").write_text("".join(json.dumps(
            {"tick": tick, "variables": {"mix": [0.3 * math.sin(turn), 0, 0.3 * math.cos(turn)]}})
            + "\n" for tick, turn in enumerate(turns)), "utf-8")
        costs = best_of([race(given.sinew, folder) for _ in range(5)])
        clips = report_of(given.sinew, "import", folder / "four.json")["clips"]

    print(f"{'clips':28}{'us/character tick':>19}{'of springs':>19}")
    for name, cost in costs.items():
        print(f"{name:28}{cost / 1000:19.2f}{cost / costs['springs']:19.2f}")
    for name, clip in clips.items():
        data = base64.b64decode(clip["data"])
        seconds = memoryview(data[8:16]).cast("d")[0]
        print(f"{name:28}{len(data) / seconds:13.0f} bytes a second")


if __name__ == "__main__":
    main()
