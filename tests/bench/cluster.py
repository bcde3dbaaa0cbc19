"""cluster.py BUILD: what Redis costs a node, and how long a room pauses when its node goes."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv[1]).resolve()
os.environ |= {"SINEW": str(BUILD / "sinew"), "SINEWD": str(BUILD / "sinewd")}
sys.path[:0] = [str(HERE.parent / "daemon"), str(HERE.parent / "cli")]
from clusters import LEASE, ClusterCase  # noqa: E402
from daemons import eventually  # noqa: E402
from peers import metrics  # noqa: E402

CHARACTER, FRAMES = HERE / "reference/character.json", HERE / "reference/frames.jsonl"
CROWD, RATE, TURNS, SECONDS = 500, 60, 7, 3
CPU, WORKER = "process_cpu_seconds_total", "sinew_worker_busy_seconds_total"


def rise(before, after, prefix):
    return sum(after[name] - before[name] for name in after if name.startswith(prefix))


class Bench(ClusterCase):
    def stream(self, url, seconds, frames=FRAMES):
        return self.player("load", CHARACTER, "--frames", frames, "--characters", CROWD,
                           "--seconds", seconds, "--server", url)

    def redis_seconds(self):
        lines = self.ask_redis("INFO", "cpu").decode().split()
        return sum(float(line.split(":")[1]) for line in lines
                   if line.startswith(("used_cpu_sys:", "used_cpu_user:")))

    def watch_stream(self, server, frames):
        """The metrics on either side of a steady stretch, and Redis's time in it."""
        start = metrics(server["http"])["sinew_frames_total"]
        load = self.stream(server["tcp"], SECONDS + 2.5, frames)
        eventually(lambda: metrics(server["http"])["sinew_frames_total"] > start + CROWD * RATE)
        redis, before = self.redis_seconds(), metrics(server["http"])
        time.sleep(SECONDS)
        after, redis = metrics(server["http"]), self.redis_seconds() - redis
        load.finish()
        return before, after, redis

    def print_cost(self):
        lines = [json.loads(line) for line in FRAMES.read_text().splitlines()]
        lines[0]["events"] = [{"tag": {"tag": 1}}]
        alone, node = self.start("tcp http", "--threads=2"), self.nodes[0]
        print(f"A node's time for {CROWD} characters, in us a frame (target: a ratio under 1.02)\n"
              f"{'':16}{'alone':>8}{'--redis':>9}{'ratio':>8}{'main thread':>13}{'saves/s':>9}"
              f"{'bytes/save':>12}{'Redis us/s':>12}")
        for name, frames in ("streaming", FRAMES), ("always edited", self.frames(lines)):
            turns = [[self.watch_stream(server, frames) for server in (alone, node)]
                     for _ in range(TURNS)]
            costs = [[1e6 * rise(before, after, CPU) / rise(before, after, "sinew_frames_total")
                      for before, after, _ in turn] for turn in turns]

            def total(prefix):
                return sum(rise(before, after, prefix) for _, (before, after, _) in turns)

            saves = total("sinew_saves_total")
            print(f"{name:16}{statistics.median(a for a, _ in costs):8.2f}"
                  f"{statistics.median(b for _, b in costs):9.2f}"
                  f"{statistics.median(b / a for a, b in costs):8.3f}"
                  f"{1 - total(WORKER) / total(CPU):13.1%}{saves / TURNS / SECONDS:9.1f}"
                  f"{total('sinew_redis_sent_bytes_total') / saves if saves else 0:12.0f}"
                  f"{1e6 * sum(ours[2] for _, ours in turns) / TURNS / SECONDS:12.0f}")

    def pause_after(self, end):
        """The longest that a frame waited, and the time of a step, in seconds."""
        load = self.stream(self.balancer, 5)
        owner = self.owner()
        before = metrics(owner["http"])
        time.sleep(2)
        after = metrics(owner["http"])
        end(owner)
        report = load.poses()[0]
        assert report["errors"] == 0, report
        self.start_node(int(owner.host.split(".")[-1])).wait_until_ready()
        return report["max_us"] / 1e6, (rise(before, after, "sinew_step_seconds_sum")
                                        / rise(before, after, "sinew_step_seconds_count"))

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
    print()
    bench.print_cost()
finally:
    bench.doCleanups()
