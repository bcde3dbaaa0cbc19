"""Times a ragdoll in each of its phases and on three kinds of level, against the springs scene.

The figure is the one given, or else that of the springs scene.
"""

import argparse
import json
import math
import tempfile
from pathlib import Path
from typing import Any

from compare import HERE, bench, best_of, report_of

LAP = 120
BONES = ["Chest", "LeftUpperArm", "Head", "RightUpperLeg", "Spine", "RightLowerArm"]
FLOOR = {"name": "floor", "box": {"size": [200, 1, 200]}, "translation": [0, -0.5, 0]}
STAIRS = [{"name": f"step{i}", "box": {"size": [4, 1, 0.28]},
           "translation": [0, 0.18 * i - 0.5, 0.28 * i]} for i in range(-20, 5)]


def hills(side: int, cell: float) -> dict[str, Any]:
    def point(x: float, z: float) -> list[float]:
        return [x, 0.05 * math.sin(2 * x) * math.sin(2 * z), z]
    corners = [row * side + column for row in range(side - 1) for column in range(side - 1)]
    return {"name": "hills", "mesh": {
        "vertices": [point((i % side - side / 2) * cell, (i // side - side / 2) * cell)
                     for i in range(side * side)],
        "triangles": [triangle for i in corners
                      for triangle in ([i, i + 1, i + side], [i + 1, i + side + 1, i + side])]}}


def hit(bone: str, angle: float, strength: float) -> dict[str, Any]:
    direction = [math.sin(angle), 0, math.cos(angle)]
    return {"hit": {"bone": bone, "direction": direction, "strength": strength}}


HITS = {tick: [hit(BONES[tick // 10 % 6], tick, 20)] for tick in range(0, LAP, 10)}
# It begins again before it can sleep.
FALL = {tick: [{"reset": {}}, hit("Chest", tick + 3, 30)] for tick in (0, LAP // 2)}
SHAKEN = {tick: [hit(BONES[tick % 6], 2.4 * tick, 3600)] for tick in range(LAP)}
# Sheets of small triangles through all of the body, for its estimated cost to be held against.
SHEETS = [{**hills(60, 0.05), "name": f"sheet{i}", "translation": [0, 0.22 * i, 0]}
          for i in range(8)]
CELL = [{"name": f"wall{i}", "box": {"size": [1, 9, 1]}, "translation": [x, 0, z]}
        for i, (x, z) in enumerate([(0.8, 0), (-0.8, 0), (0, 0.8), (0, -0.8)])]

# Name: the ragdoll's settings, the level, and the events of each tick of a lap.
SCENES: dict[str, tuple[dict[str, Any], list[Any], dict[int, list[Any]]]] = {
    "no ragdoll": ({"active": False}, [FLOOR], {}),
    "untouched": ({}, [FLOOR], {}),
    "asleep": ({"strength": 0}, [FLOOR], {}),
    "hit six times a second": ({}, [FLOOR], HITS),
    "falling on a floor": ({"strength": 0}, [FLOOR], FALL),
    "falling on stairs": ({"strength": 0}, STAIRS, FALL),
    "falling on 25 cm triangles": ({"strength": 0}, [hills(100, 0.25)], FALL),
    "shaken among triangles": ({"strength": 0}, SHEETS + CELL, {**SHAKEN, 0: FALL[0]}),
}


def write_scenes(folder: Path, rig: Any) -> None:
    for index, (settings, level, events) in enumerate(SCENES.values()):
        (folder / f"{index}.json").write_text(
            json.dumps({"rig": rig, "level": level, "stack": [{"ragdoll": settings}]}), "utf-8")
        (folder / f"{index}.jsonl").write_text("".join(
            json.dumps({"tick": tick, "events": events.get(tick, [])}) + "\n"
            for tick in range(LAP)), "utf-8")


def race(sinew: str, folder: Path) -> dict[str, float]:
    """Nanoseconds for each character and tick. Falling asleep takes a few ticks of a long run."""
    costs = {"springs": bench(sinew, "springs", 100, 300, 3)["ns_per_character_tick"]}
    for index, name in enumerate(SCENES):
        crowd, ticks = (50, LAP) if SCENES[name][2] else (10, 500 * LAP)
        costs[name] = report_of(sinew, "bench", folder / f"{index}.json",
                                "--frames", folder / f"{index}.jsonl", "--characters", crowd,
                                "--ticks", ticks)["ns_per_character_tick"]
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", help="the program to time")
    parser.add_argument("figure", type=Path, nargs="?", help="a humanoid's file")
    given = parser.parse_args()
    rig = ({"file": str(given.figure.resolve())} if given.figure
           else json.loads((HERE / "springs/character.json").read_text("utf-8"))["rig"])
    with tempfile.TemporaryDirectory() as name:
        write_scenes(Path(name), rig)
        costs = best_of([race(given.sinew, Path(name)) for _ in range(5)])

    print(f"{'ragdoll':28}{'us/character tick':>19}{'of springs':>19}")
    for name, cost in costs.items():
        print(f"{name:28}{cost / 1000:19.2f}{cost / costs['springs']:19.2f}")


if __name__ == "__main__":
    main()
