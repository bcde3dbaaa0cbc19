"""soak.py BUILD SECONDS [--untimed]: 200 good clients, alone and then beside many bad ones."""

import json
import os
import random
import socket
import struct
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
from peers import (REFUSAL, Failure, Fields, Peer, WebPeer, ask, describe, field,  # noqa: E402
                   frame, hello, metrics, sign, varint)

SECRET = os.urandom(16).hex().encode()
MASTER = sign(SECRET, room=None, room_prefix="", exp=time.time() + 86400)
SPAWNED, FIRST_PLAYER_ID = 19, 1 << 30
LIVE_CLOCK = field(5, 2)  # An authority that asked for another would begin the arena anew.


def token_for(role: str) -> str:
    """One of its own, since the clients of one token have one share."""
    return sign(SECRET, role=role, exp=time.time() + 86400, jti=os.urandom(8).hex())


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
        tens = 10 if self.is_timed else 1  # A sanitizer makes each far dearer.
        common = [self.sinew, "load", *self.scene, f"--seconds={seconds}", "--connections"]
        own = [str(10 * tens), "--server", self.tcp, "--token", MASTER]
        players = [["10", "--server", self.ws, "--token", token_for("player"), "--live"]
                   for _ in range(tens)]
        return [subprocess.Popen(common + more, stdout=subprocess.PIPE) for more in [own, *players]]


def visits(server: Server) -> None:
    subprocess.run([server.sinew, "run", *server.scene, "--server", server.ws, "--token", MASTER,
                    "--room", f"visit-{random.randrange(10**6)}"], stdout=subprocess.DEVNULL)
    time.sleep(0.5)


def joins_and_leaves(server: Server) -> None:
    kind, url = random.choice([(Peer, server.tcp), (WebPeer, server.ws)])
    with closing(kind(url)) as peer:
        peer.join(random.choice(["arena", "", f"room-{random.randrange(10**6)}"]), MASTER,
                  LIVE_CLOCK)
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
        peer.join("arena", token_for("player"))
        peer.send(bytes((4 << 20) + 1))
        assert peer.last_words().status == "limit"
    time.sleep(0.5)


def never_says_hello(server: Server) -> None:
    for peer in [Peer(server.tcp) for _ in range(50)]:
        with closing(peer):
            assert peer.last_words().status == "timeout"


def drips(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", token_for("player"))
        peer.socket.sendall(varint(10000))
        for _ in range(64):
            peer.socket.sendall(b"\0")
            time.sleep(0.5)
        assert peer.last_words().status == "timeout"


def never_reads(server: Server) -> None:
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", token_for("player"), field(7, b""))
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
    is_greedy(server, "arena", token_for("player"))


def is_a_greedy_authority(server: Server) -> None:
    is_greedy(server, "", MASTER)


def command(sequence: int, kind: int, body: bytes | int) -> bytes:
    return field(1, sequence) + field(4, field(kind, body))


def as_player(server: Server, requests: list[bytes], more: bytes = b"") -> list[Fields]:
    """Sends each request after the last one's reply, and gives the replies."""
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", token_for("player"), field(9, 1) + more)
        replies = []
        for request in requests:
            peer.send(request)
            while 1 not in (reply := peer.receive()):
                pass
            replies.append(reply)
        return replies


def limit_of(reply: Fields) -> str:
    return Failure.read(reply[REFUSAL]).message.rsplit("(", 1)[-1] if REFUSAL in reply else ""


def reads_too_much(server: Server) -> None:
    """A 60 KB request for 12,000 hashes of one character."""
    poses = field(19, field(1, varint(FIRST_PLAYER_ID + 50) * 12000))
    reply, = as_player(server, [field(1, 1) + field(3, field(3, 1) + field(4, 1)) + poses])
    assert REFUSAL in reply
    time.sleep(0.1)


def sends_empty_parts(server: Server) -> None:
    reply, = as_player(server, [command(1, 1, field(2, b"") * 1_900_000)])
    assert limit_of(reply) == "player_batch_bytes)"
    time.sleep(0.5)


def watches_too_much(server: Server) -> None:
    """Names one bone 4,096 times, and reads little."""
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", token_for("viewer"), field(9, 1))
        peer.send(field(1, 1) + field(24, field(2, field(2, "Head") * 4096)))
        for _ in range(50):
            peer.input.read1(1 << 16)
            time.sleep(0.1)


def keeps_changing_avatar(server: Server) -> None:
    rig = field(1, "big") + b"".join(field(2, field(1, f"{i:0200}")) for i in range(1000))
    profile = field(1, "big") + field(2, "big")
    steps = [(1, rig), (2, profile), (7, field(2, "big"))] * 20
    replies = as_player(server, [command(i + 1, *step) for i, step in enumerate(steps)])
    assert any(limit_of(reply) in ("player_news_bytes)", "player_bytes)") for reply in replies)
    time.sleep(1)


def floods_late_frames(server: Server) -> None:
    """Sends 300 frames that are all for one tick, long ago."""
    with closing(Peer(server.tcp)) as peer:
        peer.join("arena", token_for("player"), field(9, 1))
        peer.send(command(1, 1, field(1, "dot") + field(2, field(1, "b"))),
                  command(2, 2, field(1, "dot") + field(2, "dot")), command(3, 7, field(2, "dot")))
        character = field(1, [peer.receive() for _ in range(3)][-1][SPAWNED])
        peer.send(*(command(4 + i, 9, field(1, character + b"\x11" + struct.pack("<d", i * 1e-5)))
                    for i in range(300)))
        assert all(REFUSAL not in peer.receive() for _ in range(300))
    time.sleep(0.2)


TROUBLES = [reads_too_much, sends_empty_parts, watches_too_much, keeps_changing_avatar,
            floods_late_frames, visits, joins_and_leaves, has_a_bad_token, is_malformed,
            says_too_much, never_says_hello, drips, never_reads, is_a_greedy_player,
            is_a_greedy_authority]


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
    """That of the clients in their own rooms, and then all the players' as one."""
    own, *players = (json.loads(load.communicate()[0]) for load in loads)
    totals = {key: sum(each[key] for each in players) for key in ("character_frames", "errors")}
    return [own, totals | {"p99_us": median(each["p99_us"] for each in players)}]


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
    # News piles up for the client that never reads, and is freed each time that it is sent away.
    later = [max(sizes) for sizes in minutes.values()][1:]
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
