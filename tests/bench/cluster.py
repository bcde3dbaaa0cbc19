"""cluster.py BUILD: what Redis costs a node, and how long a room pauses when its node goes."""

import json
import os
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv[1]).resolve()
os.environ |= {"SINEW": str(BUILD / "sinew"), "SINEWD": str(BUILD / "sinewd")}
sys.path[:0] = [str(HERE.parent / "daemon"), str(HERE.parent / "cli")]
from clusters import LEASE, ClusterCase  # noqa: E402
from daemons import eventually  # noqa: E402
from peers import metrics  # noqa: E402

CHARACTER, FRAMES = HERE / "reference/character.json", HERE / "reference/frames.jsonl"
CROWD, RATE, TURNS, SECONDS = 500, 60, 9, 3
CPU, FRAMES_DONE = "process_cpu_seconds_total", "sinew_frames_total"


def figures(server):
    """Its metrics, and the seconds for which its main thread has run."""
    pid = server.process.pid
    nanoseconds = int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0])
    return Counter(metrics(server["http"]) | {"main": nanoseconds / 1e9})


class Bench(ClusterCase):
    def stream(self, url, seconds, frames=FRAMES):
        return self.player("load", CHARACTER, "--frames", frames, "--characters", CROWD,
                           "--seconds", seconds, "--server", url)

    def redis_seconds(self):
        lines = self.ask_redis("INFO", "cpu").decode().split()
        return sum(float(line.split(":")[1]) for line in lines
                   if line.startswith(("used_cpu_sys:", "used_cpu_user:")))

    def watch_both(self, servers, frames):
        """How far each one's figures rise while both stream at once, and so in the same noise."""
        starts = [figures(server) for server in servers]
        loads = [self.stream(server["tcp"], SECONDS + 3, frames) for server in servers]
        eventually(lambda: all(figures(server)[FRAMES_DONE] > start[FRAMES_DONE] + CROWD * RATE
                               for server, start in zip(servers, starts)))
        redis, befores = self.redis_seconds(), [figures(server) for server in servers]
        time.sleep(SECONDS)
        rises = [figures(server) - before for server, before in zip(servers, befores)]
        rises[1]["redis"] = self.redis_seconds() - redis
        for load in loads:
            load.finish()
        return rises

    def print_cost(self):
        lines = [json.loads(line) for line in FRAMES.read_text().splitlines()]
        lines[0]["events"] = [{"tag": {"value": 1}}]
        servers = self.start("tcp http", "--threads=2"), self.nodes[0]
        print(f"\nWhat --redis adds to a node's time for {CROWD} characters (target: under 2%)\n"
              f"{'':15}{'main thread':>12}{'saving':>8}{'beside a plain node':>24}"
              f"{'saves/s':>9}{'us each':>9}{'bytes':>8}{'Redis us/s':>12}")
        for name, frames in ("streaming", FRAMES), ("always edited", self.frames(lines)):
            turns = [self.watch_both(servers, frames) for _ in range(TURNS)]
            plain, ours = (sum(rises, Counter()) for rises in zip(*turns))
            gains = sorted(b[CPU] / b[FRAMES_DONE] / (a[CPU] / a[FRAMES_DONE]) - 1
                           for a, b in turns)
            spread = f"{statistics.median(gains):+.1%} ({gains[1]:+.1%}, {gains[-2]:+.1%})"
            saves, saving = ours["sinew_saves_total"], ours["sinew_saving_seconds_total"]
            print(f"{name:15}{(ours['main'] - plain['main']) / plain[CPU]:12.2%}"
                  f"{saving / plain[CPU]:8.2%}{spread:>24}{saves / TURNS / SECONDS:9.1f}"
                  f"{1e6 * saving / max(saves, 1):9.0f}"
                  f"{ours['sinew_redis_sent_bytes_total'] / saves if saves else 0:8.0f}"
                  f"{1e6 * ours['redis'] / TURNS / SECONDS:12.0f}")
        script = re.search(r"evalsha:.*usec_per_call=([\d.]+)",
                           self.ask_redis("INFO", "commandstats").decode())
        print(f"Redis takes {script[1]} us for each claim, renewal or save")

    def pause_after(self, end):
        """The longest that a frame waited, and the time of a step, in seconds."""
        load = self.stream(self.balancer, 5)
        owner = self.owner()
        before = figures(owner)
        time.sleep(2)
        rise = figures(owner) - before
        end(owner)
        report = load.poses()[0]
        # In a long pause, more frames fall due than a client's queue holds.
        assert report["errors"] == 0 or "max_queued" in load.errors, load.errors
        self.start_node(int(owner.host.split(".")[-1])).wait_until_ready()
        return report["max_us"] / 1e6, (rise["sinew_step_seconds_sum"]
                                        / rise["sinew_step_seconds_count"])

    def print_pauses(self):
        pause, step = map(statistics.median,
                          zip(*(self.pause_after(lambda node: node.stop()) for _ in range(5))))
        print(f"\nA hand-over pauses {CROWD} characters for {pause * 1000:.0f} ms, which is "
              f"{pause / step:.0f} steps of {step * 1000:.2f} ms (target: under 100)")
        pause = max(self.pause_after(lambda node: node.kill())[0] for _ in range(3))
        print(f"A killed node pauses them for at most {pause:.2f} s, with a lease of {LEASE} s "
              "(target: under 2 s more)")


bench = Bench()
try:
    bench.setUp()
    bench.start_cluster()
    bench.print_pauses()
    bench.print_cost()
finally:
    bench.doCleanups()
