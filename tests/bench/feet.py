"""Times what foot_ik and hit_reaction add to a tick of the mannequin's walk, against springs."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from compare import bench, best_of, report_of
from ragdoll import FLOOR, hills, hit

RISE, TREAD = 0.18, 0.28
STAIRS = [{"name": f"step{i}", "box": {"size": [9, 1, TREAD]},
           "translation": [0, RISE * i - 0.5, TREAD * i]} for i in range(-12, 12)]

# Name: the modifier, the level, the root's rise for each metre of z, and the bone that is hit.
SCENES: dict[str, tuple[str, list[Any], float, str | None]] = {
    "foot_ik on a floor": ("foot_ik", [FLOOR], 0, None),
    "foot_ik on stairs": ("foot_ik", STAIRS, RISE / TREAD, None),
    "foot_ik on 100,000 triangles": ("foot_ik", [hills(225, 0.25)], 0, None),
    "hit_reaction, untouched": ("hit_reaction", [], 0, None),
    "hit_reaction, to the chest": ("hit_reaction", [], 0, "Chest"),
    "hit_reaction, to a thigh": ("hit_reaction", [], 0, "LeftUpperLeg"),
}


def write_scenes(sinew: str, folder: Path) -> None:
    rig = report_of(sinew, "demo", "--print-character")["rig"]
    walk = subprocess.check_output([sinew, "demo", "--print-frames"], text=True).splitlines()
    for index, (kind, level, slope, bone) in enumerate(SCENES.values()):
        frames = [json.loads(line) for line in walk]
        for tick, frame in enumerate(frames):
            frame["root"]["translation"][1] = slope * frame["root"]["translation"][2]
            frame["events"] = [hit(bone, tick, 20)] if bone and tick % 30 == 0 else []
        (folder / f"{index}.json").write_text(
            json.dumps({"rig": rig, "level": level, "stack": [{kind: {}}]}), "utf-8")
        (folder / f"{index}.jsonl").write_text(
            "".join(json.dumps(frame) + "\n" for frame in frames), "utf-8")


def race(sinew: str, folder: Path) -> dict[str, float]:
    """Nanoseconds for each character and tick."""
    costs = {"springs": bench(sinew, "springs", 100, 300, 3)["ns_per_character_tick"]}
    for index, name in enumerate(SCENES):
        report = report_of(sinew, "bench", folder / f"{index}.json", "--frames",
                           folder / f"{index}.jsonl", "--ticks", 240, "--rounds", 3, "--each")
        costs[name] = report["modifiers"][0]["ns_per_character_tick"]
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", help="the program to time")
    sinew = parser.parse_args().sinew
    with tempfile.TemporaryDirectory() as name:
        write_scenes(sinew, Path(name))
        costs = best_of([race(sinew, Path(name)) for _ in range(3)])

    print(f"{'modifier':32}{'us/character tick':>19}{'of springs':>19}")
    for name, cost in costs.items():
        print(f"{name:32}{cost / 1000:19.2f}{cost / costs['springs']:19.2f}")


if __name__ == "__main__":
    main()
