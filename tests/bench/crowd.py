"""crowd.py BUILD [OTHER_BUILD]: what a room full of players who watch each other costs a server."""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from compare import HERE, report_of
from serving import RATE, Server

SECONDS, TURNS, BANDWIDTH = 3, 2, 32000
MOST_LAG = 0.1  # Seconds. Clients that are further behind look like a full link.


def measure(build: Path, server_build: Path, folder: Path, players: int, viewers: int = 0,
            bandwidth: int = 0, hides: bool = False, datagrams: bool = False) -> Any:
    """The cheapest run in which the clients kept up with the clock; or else the nearest to that."""
    runs = []
    for _ in range(TURNS):
        options = ["--listen", "udp://127.0.0.1:0"] if datagrams else []
        with closing(Server(server_build, *options)) as server:
            runs.append(report_of(build / "tests/bench/crowd", folder, server.url,
                                  server.process.pid, players, viewers, bandwidth, int(hides),
                                  int(datagrams), SECONDS))
    return min(runs, key=lambda run: (max(run["lag"], MOST_LAG), run["threads"]))


def cell(run: Any) -> str:
    note = "*" if run["lag"] > MOST_LAG or run["refusals"] else " "
    return f"{run['threads']:10.3f}{note}{run['poses']:7.0f}"


def report(build: Path, character: str, folder: Path, most_by_datagram: int) -> None:
    print(f"\n{character:44}{'stream':>18}{'datagrams':>18}")
    rows: dict[str, dict[str, Any]] = {
        "64 watch all, at 32 kB a second": {"players": 64, "bandwidth": BANDWIDTH},
        "The same, with new hidden lists each tick":
            {"players": 64, "bandwidth": BANDWIDTH, "hides": True},
        "160 watch all, at 32 kB a second": {"players": 160, "bandwidth": BANDWIDTH},
        "32, and 32 viewers at 1 mm": {"players": 32, "viewers": 32},
    }
    for name, scene in rows.items():
        ways = [False, True] if scene["players"] <= most_by_datagram else [False]
        ours = [measure(build, build, folder, datagrams=way, **scene) for way in ways]
        print(f"{name:44}", *map(cell, ours), sep="", flush=True)
    if len(sys.argv) > 2:
        other = measure(build, Path(sys.argv[2]), folder, players=32, viewers=32)
        print(f"{'The same, with the other server':44}{cell(other)}\n"
              f"That is {1e6 * other['threads'] / 32 / RATE:.0f} us a frame, and "
              f"{other['threads'] / ours[0]['threads']:.1f} times as long (target: 2)")


def main() -> None:
    build = Path(sys.argv[1])
    print("\nPlayers on a connection each: threads taken, and poses a second at each watcher\n"
          "(targets: a third of a thread for 64, and one for 160; * the clients fell behind)")
    with tempfile.TemporaryDirectory() as folder:
        for name, flag in ("character.json", "character"), ("frames.jsonl", "frames"):
            printed = subprocess.check_output([build / "sinew", "demo", f"--print-{flag}"])
            Path(folder, name).write_bytes(printed)
        report(build, "The built-in character, of 31 bones", Path(folder), 160)
    # By datagram, the decoders of 160 clients would take over 3 GB in the one process.
    report(build, "The reference character, of 136 bones", HERE / "reference", 64)


if __name__ == "__main__":
    main()
