"""How reading and playing grow with a file: files.py SINEW [OTHER_SINEW]

Each line compares a file with one of ten times the size, and fails past twelve times the processor
time or the peak memory. Then come files past a limit, beside the largest that is within it.
Another build, such as a release, is measured on the same FBX and GLB files, and cannot fail.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from clip_files import Bone, fbx_binary, fbx_text, glb

MOST = 12
ROUNDS = 3


class Cost(NamedTuple):
    seconds: float
    kilobytes: int


def rope(count: int) -> list[Bone]:
    return [(f"Tail{i}", i - 1, [0, 1.7 / count, 0]) for i in range(count)]


def humanoid(count: int) -> list[Bone]:
    """With the rest of its bones in strands of hair."""
    bones: list[Bone] = [("Hips", -1, [0, 1, 0]), ("Spine", 0, [0, 0.2, 0]),
                         ("Head", 1, [0, 0.4, 0])]
    for side, x in ("Left", 0.1), ("Right", -0.1):
        for parent, names, step in ((1, "UpperArm LowerArm Hand", [2 * x, 0, 0]),
                                    (0, "UpperLeg LowerLeg Foot", [x / 9, -0.3, 0])):
            for name in names.split():
                bones.append((side + name, parent, step))
                parent = len(bones) - 1
    for i in range(count - len(bones)):
        bones.append((f"Hair{i}", len(bones) - 1, [0, -0.05, 0]) if i % 5 else
                     (f"Hair{i}", 2, [0.1 * math.sin(i), 0.1, 0.1 * math.cos(i)]))
    return bones


def children_of(bones: list[Bone]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in bones]
    for index, (_, parent, _) in enumerate(bones[1:], 1):
        children[parent].append(index)
    return children


def bvh(bones: list[Bone], rows: int = 30) -> str:
    children, lines, pending = children_of(bones), ["HIERARCHY"], [0]
    while pending:
        index = pending.pop()
        if index < 0:
            lines.append("}")
            continue
        name, _, (x, y, z) = bones[index]
        lines += [f"{'JOINT' if index else 'ROOT'} {name}", "{", f"OFFSET {x} {y} {z}",
                  "CHANNELS 3 Zrotation Xrotation Yrotation"]
        pending += [-1, *children[index]]
    lines += ["MOTION", f"Frames: {rows}", "Frame Time: 0.0166667"]
    return "\n".join(lines + [f"{math.sin(row / 9):.4f} " * 3 * len(bones) for row in range(rows)])


def gltf(bones: list[Bone]) -> str:
    nodes = [{"name": name, "translation": offset, "children": children}
             for (name, _, offset), children in zip(bones, children_of(bones))]
    return json.dumps({"asset": {"version": "2.0"}, "nodes": nodes,
                       "skins": [{"joints": list(range(len(bones)))}]})


def character(bones: list[Bone]) -> str:
    return json.dumps({"rig": {"bones": [
        {"name": name, "translation": offset, "parent": bones[parent][0] if parent >= 0 else None}
        for name, parent, offset in bones]}})


def cost(command: list[str], status: int = 0) -> Cost:
    """A child of ours would inherit our own peak of memory, so GNU time stands between."""
    costs = []
    for _ in range(ROUNDS):
        with subprocess.Popen(["time", "-f", "%x %M", *command], stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            messages = process.stderr.read()
            usage = os.wait4(process.pid, 0)[2]
        ended, kilobytes = map(int, messages.split()[-2:])
        if ended != status or (status and "over the limit" not in messages):
            sys.exit(f"{' '.join(command)}: {messages}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, kilobytes))
    return min(costs)


def report(name: str, base: Cost, other: Cost) -> float:
    time, memory = other.seconds / base.seconds, other.kilobytes / base.kilobytes
    print(f"{name:48} {time:5.1f}x time {memory:5.1f}x memory"
          f"   ({base.seconds * 1000:.0f} to {other.seconds * 1000:.0f} ms,"
          f" {base.kilobytes / 1024:.0f} to {other.kilobytes / 1024:.0f} MiB)", flush=True)
    return max(time, memory)


def compare_clips(builds: list[str], file: Path) -> float:
    """The usual clip is a minute of 65 bones at 30 keys a second."""
    worst = 0.0
    for name, write in ("binary FBX", fbx_binary), ("text FBX", fbx_text), ("GLB", glb):
        for grown, bones, keys in ("keys", 65, 18_000), ("bones", 650, 1800):
            sizes = write(humanoid(65), 1800), write(humanoid(bones), keys)
            for index, sinew in enumerate(builds):
                costs = []
                for data in sizes:
                    file.write_bytes(data)
                    costs.append(cost([sinew, "run", str(file), "--clip", str(file)]))
                title = f"10x {grown} of {name}, {len(sizes[1]) / 1e6:.0f} MB"
                ratio = report(title + (", other build" if index else ""), *costs)
                worst = worst if index else max(worst, ratio)
    return worst


def main(sinew: str, other: Optional[str], folder: Path) -> bool:
    file, clip = folder / "file", folder / "clip"
    clip.write_text(bvh(humanoid(15)))

    def cost_of(text: str, arguments: str, status: int = 0) -> Cost:
        file.write_text(text)
        paths = {"FILE": str(file), "CLIP": str(clip)}
        return cost([sinew, *(paths.get(word, word) for word in arguments.split())], status)

    cases: list[tuple[str, Callable[[int], str], str]] = [
        ("rows of BVH", lambda n: bvh(humanoid(30), 10_000 * n), "import FILE"),
        ("rows of BVH", lambda n: bvh(humanoid(30), 10_000 * n), "run FILE --clip FILE"),
        ("bones of BVH, a rope", lambda n: bvh(rope(400 * n)), "run FILE --clip FILE"),
        ("bones of BVH", lambda n: bvh(humanoid(400 * n)), "run CLIP --clip FILE"),
        ("bones of glTF, a rope", lambda n: gltf(rope(400 * n)), "import FILE --auto"),
        ("bones of glTF", lambda n: gltf(humanoid(400 * n)), "import FILE --auto"),
        ("bones of glTF", lambda n: gltf(humanoid(400 * n)), "run FILE --clip CLIP"),
        ("bones of JSON, a rope", lambda n: character(rope(400 * n)), "inspect FILE"),
    ]
    worst = max(report(f"10x {name}: {arguments}", cost_of(make(1), arguments),
                       cost_of(make(10), arguments)) for name, make, arguments in cases)
    worst = max(worst, compare_clips([sinew, other] if other else [sinew], file))

    writers: dict[str, Callable[[list[Bone]], str]] = {"BVH": bvh, "glTF": gltf, "JSON": character}
    for name, write in writers.items():
        report(f"4,097 bones of {name}, against 4,096", cost_of(write(rope(4096)), "import FILE"),
               cost_of(write(rope(4097)), "import FILE", 1))
    report("10 MB of empty glTF nodes, against a small file", cost([sinew, "import", str(clip)]),
           cost_of('{"nodes":[' + "{}," * 3_333_333 + "{}]}", "import FILE", 1))
    os.truncate(file, 513 << 20)
    report("513 MiB, against a small file", cost([sinew, "import", str(clip)]),
           cost([sinew, "import", str(file)], 1))
    return worst <= MOST


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        other_build = sys.argv[2] if len(sys.argv) > 2 else None
        sys.exit(0 if main(sys.argv[1], other_build, Path(scratch)) else f"over {MOST} times")
