"""Times `sinew bench` beside three-vrm, and a large crowd beside a small one, best against best.

Times move from minute to minute, so the programs take turns, and only the ratios carry over.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PEER = "three-vrm, springs"
CROWDS = 1000, 10000


def report_of(*command: object, simd: str = "") -> Any:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True,
                          env={**os.environ, "SINEW_SIMD": simd})
    return json.loads(done.stdout)


def bench(sinew: str, scene: str, characters: int, ticks: int, rounds: int, simd: str = "") -> Any:
    return report_of(sinew, "bench", HERE / scene / "character.json",
                     "--frames", HERE / scene / "frames.jsonl", "--characters", characters,
                     "--ticks", ticks, "--rounds", rounds, simd=simd)


def race_peer(sinew: str, characters: int) -> dict[str, float]:
    """Microseconds for each character and tick, by contender."""
    peer = report_of("node", HERE / "three-vrm/three-vrm.mjs", HERE / "springs", characters, 120, 3)
    costs = {PEER: peer["best_us_per_character_tick"]}
    # Many machines lack AVX-512, so one that has it also shows what they would get.
    sets = ["", "avx2"] if bench(sinew, "springs", 1, 1, 1)["simd"] == "avx512" else [""]
    for scene in "springs", "reference":
        for simd in *sets, "scalar":
            ours = bench(sinew, scene, characters, 1200, 3, simd)
            costs[f"sinew, {scene}, {ours['simd']}"] = ours["ns_per_character_tick"] / 1000
    return costs


def race_crowds(sinew: str) -> dict[str, float]:
    """The same by size of crowd. Each runs the same number of character ticks."""
    costs = {}
    for size in CROWDS:
        ours = bench(sinew, "reference", size, 60 * CROWDS[-1] // size, 1)
        costs[f"{size:,}"] = ours["ns_per_character_tick"] / 1000
    return costs


def best_of(turns: list[dict[str, float]]) -> dict[str, float]:
    return {name: min(turn[name] for turn in turns) for name in turns[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", help="the program to time")
    parser.add_argument("--characters", type=int, default=100)
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    if args.characters < 1 or args.turns < 1:
        parser.error("--characters and --turns must be at least 1")

    races, crowds = [], []
    for turn in range(args.turns):
        print(f"turn {turn + 1} of {args.turns}", file=sys.stderr)
        races.append(race_peer(args.sinew, args.characters))
        crowds.append(race_crowds(args.sinew))

    best = best_of(races)
    print(f"{f'{args.characters} characters':28}{'us/character tick':>19}{'speed':>9}")
    for name, cost in best.items():
        print(f"{name:28}{cost:19.2f}{best[PEER] / cost:8.1f}x")
    best = best_of(crowds)
    print(f"{'reference characters':28}{'us/character tick':>19}{'cost':>9}")
    for name, cost in best.items():
        print(f"{name:28}{cost:19.2f}{cost / best[f'{CROWDS[0]:,}']:8.2f}x")


if __name__ == "__main__":
    main()
