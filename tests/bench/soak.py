"""soak.py BUILD SECONDS [--untimed]: 200 good clients, alone and then beside many bad ones."""

import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any, Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "daemon"))
from peers import (Peer, WebPeer, ask, describe, field, frame, hello, metrics,  # noqa: E402
                   sign, varint)

SECRET = os.urandom(16).hex().encode()
MASTER = sign(SECRET, room=None, room_prefix="", exp=time.time() + 86400)
PLAYER = sign(SECRET, role="player", exp=time.time() + 86400)


class Server:
    def __init__(self, build: Path, folder: Path, is_timed: bool) -> None:
        self.sinew = str(build / "sinew")
        self.is_timed = is_timed
        (folder / "secret").write_bytes(SECRET)
        self.scene = [str(folder / "character.json"), "--frames", str(folder / "frames.jsonl")]
        character, walk = (subprocess.check_output([self.sinew, "demo", option], text=True)
                           for option in ("--print-character", "--print-frames"))
        Path(self.scene[0]).write_text(character)
        # A player may not deal the hit that the walk has.
        Path(self.scene[2]).write_text("".join(line for line in walk.splitlines(keepends=True)
                                               if "events" not in line))
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [build / "sinewd", "--secret-file", folder / "secret", "--threads", "2",
                 "--listen", "tcp://127.0.0.1:0", "--listen", "ws://127.0.0.1:0"],
                stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        self.tcp, self.ws = (self.process.stdout.readline().split()[-1] for _ in range(2))

    def load(self, seconds: float) -> list["subprocess.Popen[bytes]"]:
        """Half have rooms of their own, and half are players in the room that the greedy share."""
        count = "100" if self.is_timed else "10"  # A sanitizer makes each far dearer.
        common = [self.sinew, "load", *self.scene, "--connections", count, f"--seconds={seconds}"]
        return [subprocess.Popen(common + more, stdout=subprocess.PIPE) for more in (
            ["--server", self.tcp, "--token", MASTER],
            ["--server", self.ws, "--token", PLAYER, "--live"])]


def visits(server: Server) -> None:
    subprocess.run([server.sinew, "run", *server.scene, "--server", server.ws, "--token", MASTER,
                    "--room", f"visit-{random.randrange(10**6)}"], stdout=subprocess.DEVNULL)
    time.sleep(0.5)


def joins_and_leaves(server: Server) -> None:
    kind, url = random.choice([(Peer, server.tcp), (WebPeer, server.ws)])
    with closing(kind(url)) as peer:
        peer.join(random.choice(["arena", "", f"room-{random.randrange(10**6)}"]), MASTER)
        if random.random() < 0.5:
            peer.send(field(29, b""))
    time.sleep(0.02)


def has_a_bad_token(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.send(hello("arena", random.choice(["", sign(SECRET, exp=1), sign(SECRET[::-1]),
                                                sign(SECRET, {"alg": "none"})])))
        assert peer.last_words().status == "denied"
    time.sleep(0.02)


def is_malformed(server: Server) -> None:
    ask(server.ws, b"\0" + os.urandom(100))
    with closing(WebPeer(server.ws)) as peer:
        peer.socket.sendall(frame(0x83, os.urandom(100)))
        assert peer.close_code() == 1002
    time.sleep(0.05)


def says_too_much(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", PLAYER)
        peer.send(bytes((4 << 20) + 1))
        assert peer.last_words().status == "limit"
    time.sleep(0.5)


def never_says_hello(server: Server) -> None:
    for peer in [Peer(server.tcp) for _ in range(50)]:
        with closing(peer):
            assert peer.last_words().status == "timeout"


def drips(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", PLAYER)
        peer.socket.sendall(varint(10000))
        for _ in range(64):
            peer.socket.sendall(b"\0")
            time.sleep(0.5)
        assert peer.last_words().status == "timeout"


def never_reads(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", PLAYER, field(7, b""))
        peer.send(*map(describe, range(1, 1000)))
        time.sleep(38)
        assert peer.last_words().status == "timeout"


def is_greedy(server: Server, room: str, token: str) -> None:
    """Asks for costly replies for five seconds, as fast as they come."""
    with closing(Peer(server.tcp)) as peer:
        peer.join(room, token, field(9, 1))
        peer.send(*map(describe, range(1, 10000)))
        until = time.monotonic() + 5
        while time.monotonic() < until and peer.input.read1(1 << 20):
            time.sleep(0.002)
        peer.socket.shutdown(socket.SHUT_RDWR)


def is_a_greedy_player(server: Server) -> None:
    is_greedy(server, "arena", PLAYER)


def is_a_greedy_authority(server: Server) -> None:
    is_greedy(server, "", MASTER)


TROUBLES = [visits, joins_and_leaves, has_a_bad_token, is_malformed, says_too_much,
            never_says_hello, drips, never_reads, is_a_greedy_player, is_a_greedy_authority]


def repeat(trouble: Callable[[Server], None], server: Server, until: float,
           done: Counter[str]) -> None:
    # They would be on other machines. What is measured is their cost to the server, not their own.
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
    while time.monotonic() < until:
        try:
            trouble(server)
            done[trouble.__name__] += 1
        except (AssertionError, OSError, EOFError) as fault:
            done[f"FAILED {trouble.__name__}: {fault!r}"] += 1
            time.sleep(1)


def reports_of(loads: list["subprocess.Popen[bytes]"]) -> list[Any]:
    return [json.loads(load.communicate()[0]) for load in loads]


def soak(server: Server, seconds: float) -> bool:
    quiet = reports_of(server.load(min(seconds / 10, 30)))
    loads = server.load(seconds)
    while metrics(server.ws)["sinew_characters"] < 2 * quiet[0]["connections"]:
        time.sleep(0.1)
    began = time.monotonic()
    done: Counter[str] = Counter()
    threads = [threading.Thread(target=repeat, args=(trouble, server, began + seconds - 1, done))
               for trouble in TROUBLES]
    for thread in threads:
        thread.start()
    minutes: dict[int, list[float]] = {}
    while (passed := time.monotonic() - began) < seconds - 2:
        resident = metrics(server.ws)["process_resident_memory_bytes"] / 2**20
        minutes.setdefault(int(passed // 60), []).append(resident)
        time.sleep(1)
    troubled = reports_of(loads)
    for thread in threads:
        thread.join()

    holds = not any(name.startswith("FAILED") for name in done)
    print("Beside them:", ", ".join(f"{name} {count}" for name, count in sorted(done.items())))
    for name, before, during in zip(["Own rooms, TCP", "One room, WebSocket"], quiet, troubled):
        print(f"{name}: {during['character_frames']} frames, {during['errors']} unanswered; "
              f"p99 {during['p99_us']:.0f} us, against {before['p99_us']:.0f} us when quiet")
        holds &= during["errors"] == 0
        holds &= during["p99_us"] <= 2 * before["p99_us"] + 5000 or not server.is_timed
    print("MiB resident in each minute, median (most):",
          *(f"{median(sizes):.1f} ({max(sizes):.1f})" for sizes in minutes.values()))
    later = [median(sizes) for sizes in minutes.values()][1:]
    return holds and (not later or max(later) <= 1.05 * min(later) or not server.is_timed)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(sys.argv[1]), Path(folder), "--untimed" not in sys.argv)
        try:
            holds = soak(server, float(sys.argv[2]))
        finally:
            server.process.terminate()
            server.process.communicate()
        if server.process.returncode != 0:
            print(*(line for line in server.log.open() if " warning " not in line), sep="")
        sys.exit(0 if holds and server.process.returncode == 0 else 1)


if __name__ == "__main__":
    main()
