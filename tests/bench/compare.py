"""Times `sinew bench` beside three-vrm, best round against best round.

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


def report_of(*command: object, simd: str = "") -> Any:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True,
                          env={**os.environ, "SINEW_SIMD": simd})
    return json.loads(done.stdout)


def one_turn(sinew: str, characters: int) -> dict[str, float]:
    """Microseconds for each character and tick, by contender."""
    peer = report_of("node", HERE / "three-vrm/three-vrm.mjs", HERE / "springs", characters, 120, 3)
    costs = {PEER: peer["best_us_per_character_tick"]}
    for scene, simd in ("springs", ""), ("springs", "scalar"), ("reference", ""):
        ours = report_of(sinew, "bench", HERE / scene / "character.json",
                         "--frames", HERE / scene / "frames.jsonl", "--characters", characters,
                         "--ticks", 1200, "--rounds", 3, simd=simd)
        costs[f"sinew, {scene}, {ours['simd']}"] = ours["ns_per_character_tick"] / 1000
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", help="the program to time")
    parser.add_argument("--characters", type=int, default=100)
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    if args.characters < 1 or args.turns < 1:
        parser.error("--characters and --turns must be at least 1")

    turns = []
    for turn in range(args.turns):
        print(f"turn {turn + 1} of {args.turns}", file=sys.stderr)
        turns.append(one_turn(args.sinew, args.characters))
    best = {name: min(turn[name] for turn in turns) for name in turns[0]}

    print(f"{f'{args.characters} characters':28}{'us/character tick':>19}{'speed':>9}")
    for name, cost in best.items():
        print(f"{name:28}{cost:19.2f}{best[PEER] / cost:8.1f}x")


if __name__ == "__main__":
    main()
