"""serving.py BUILD [CLIP...]: a server's bytes, time and round trips, beside their floors."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare import HERE, report_of

sys.path.insert(0, str(HERE.parent / "daemon"))
from peers import metrics  # noqa: E402

SCENE = [HERE / "reference/character.json", "--frames", HERE / "reference/frames.jsonl"]
SECONDS, TURNS, RATE = 4, 3, 60
SENT, RECEIVED = "sinew_sent_bytes_total", "sinew_received_bytes_total"


@dataclass
class Trial:
    """Times are microseconds, and all is for one message."""
    cpu: float
    p50: float
    p99: float
    request: int = 0
    reply: int = 0


class Server:
    def __init__(self, build: Path, *options: object) -> None:
        self.build = build
        self.process = subprocess.Popen(
            [build / "sinewd", "--threads", "1", "--log-level", "error", "--listen",
             "tcp://127.0.0.1:0", "--admin-listen", "http://127.0.0.1:0", *map(str, options)],
            stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.url, self.admin = (self.process.stdout.readline().split()[-1] for _ in range(2))

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def use_by(self, *command: object) -> tuple[dict[str, float], bytes]:
        """How far each metric rose while a command of sinew's ran, and its output."""
        first, before = metrics(self.admin), metrics(self.admin)
        # The last page of metrics is among the bytes that the next one counts.
        before[SENT] += before[SENT] - first[SENT]
        output = subprocess.check_output(
            [self.build / "sinew", *map(str, command), "--server", self.url],
            stderr=subprocess.DEVNULL)
        return {name: value - before[name] for name, value in metrics(self.admin).items()}, output

    def load(self, connections: int, characters: int, *options: object) -> Trial:
        """A run of one tick shows what is set-up, and not streaming."""
        command = ["load", *SCENE, *options, "--connections", connections,
                   "--characters", characters]
        set_up, _ = self.use_by(*command, "--seconds", 0.001)
        whole, output = self.use_by(*command, "--seconds", SECONDS)
        report = json.loads(output)
        assert report["errors"] == 0, report
        cpu, request, reply = ((whole[name] - set_up[name]) / (connections * (SECONDS * RATE - 1))
                               for name in ("process_cpu_seconds_total", RECEIVED, SENT))
        return Trial(cpu * 1e6, report["p50_us"], report["p99_us"], round(request), round(reply))


def beside_echo(server: Server, connections: int, characters: int) -> tuple[Trial, Trial, float]:
    """Ours, the echo's, and sinew bench's time for as many characters: the best of each."""
    ours: list[Trial] = []
    echoes: list[Any] = []
    steps: list[float] = []
    for _ in range(TURNS):
        ours.append(server.load(connections, characters))
        echoes.append(report_of(server.build / "tests/bench/echo", connections, ours[0].request,
                                ours[0].reply, SECONDS))
        steps.append(report_of(server.build / "sinew", "bench", *SCENE, "--ticks", 240,
                               "--characters", connections * characters)["ns_per_character_tick"])
    return (Trial(min(t.cpu for t in ours), min(t.p50 for t in ours), min(t.p99 for t in ours)),
            Trial(*(min(echo[name] for echo in echoes) for name in ("cpu_us", "p50_us", "p99_us"))),
            min(steps) / 1000)


def print_times(server: Server) -> None:
    print("\nA server's processor time, in us a character's frame (target: a ratio of at most 2)\n"
          f"{'':38}{'sinewd':>8}{'step':>8}{'echo':>8}{'ratio':>8}")
    for name, connections, characters in [("500 characters in one message", 1, 500),
                                          ("500 connections of one", 500, 1)]:
        ours, echo, step = beside_echo(server, connections, characters)
        print(f"{name:38}{ours.cpu / characters:8.2f}{step:8.2f}{echo.cpu / characters:8.2f}"
              f"{ours.cpu / (step * characters + echo.cpu):8.2f}")
    compact = min(server.load(1, 500, "--precision", 0.001, "--send-precision", 0.001).cpu
                  for _ in range(TURNS))
    print(f"{'500 in one message, compact both ways':38}{compact / 500:8.2f}")

    half = min(round(0.5e6 / ours.cpu / RATE), 900)
    ours, echo, _ = beside_echo(server, half, 1)
    print(f"\nRound trips in us, with {half} connections and the thread "
          f"{ours.cpu * half * RATE / 1e4:.0f}% busy (target: a median of at most 3 echoes)\n"
          f"{'':8}{'sinewd':>8}{'echo':>8}{'ratio':>8}\n"
          f"{'median':8}{ours.p50:8.0f}{echo.p50:8.0f}{ours.p50 / echo.p50:8.2f}\n"
          f"{'p99':8}{ours.p99:8.0f}{echo.p99:8.0f}{ours.p99 / echo.p99:8.2f}")


def print_bytes(server: Server, clips: list[str]) -> None:
    print("\nBytes on the wire for a pose at 1 mm and 60 Hz (targets: 85, and 32 if still)\n"
          f"{'':30}{'poses':>8}{'with the rig':>14}{'and all set-up':>16}")
    with tempfile.NamedTemporaryFile("w") as still:
        print(*(f'{{"tick": {tick}}}' for tick in range(600)), sep="\n", file=still, flush=True)
        runs: dict[str, list[object]] = {Path(clip).name: [clip, "--clip", clip] for clip in clips}
        runs["standing still"] = [clips[0] if clips else SCENE[0], "--frames", still.name]
        for name, arguments in runs.items():
            set_up, _ = server.use_by("run", arguments[0], "--frames", "/dev/null")
            used, _ = server.use_by("run", *arguments, "--precision", 0.001)
            sent, count = used[SENT], used["sinew_frames_total"]
            print(f"{name:30}{count:8.0f}{(sent - set_up[SENT]) / count:14.1f}"
                  f"{sent / count:16.1f}")


def main() -> None:
    with closing(Server(Path(sys.argv[1]))) as server:
        print_bytes(server, sys.argv[2:])
        print_times(server)


if __name__ == "__main__":
    main()
