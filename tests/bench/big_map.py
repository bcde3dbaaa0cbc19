"""big_map.py BUILD [TRIANGLES]: a large map, from its file to two rooms and a watcher."""

import json
import math
import struct
import subprocess
import sys
import tempfile
import time
from array import array
from contextlib import closing
from multiprocessing import Event, Process, Queue
from pathlib import Path
from typing import Any, Callable

from serving import Server

from peers import Peer, field, metrics, ping

SLICE, MORE, DONE, SUBSCRIBE, VIEWER = 64, 2, 4, 24, field(4, 3)
SLICE_BYTES, TURNS = 256 << 10, 3


def terrain(triangles: int, bump: float) -> tuple[bytes, bytes]:
    side = round(math.sqrt(triangles / 2))
    vertices = array("f", (part for x in range(side + 1) for z in range(side + 1) for part in
                           (x / 2, bump * math.sin(x / 7) * math.cos(z / 9), z / 2)))
    indices = array("I", (x * (side + 1) + z + step for x in range(side) for z in range(side)
                          for step in (0, 1, side + 1, 1, side + 2, side + 1)))
    return vertices.tobytes(), indices.tobytes()


def glb(vertices: bytes, indices: bytes) -> bytes:
    text = json.dumps({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "buffers": [{}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "bufferViews": [{"buffer": 0, "byteLength": len(vertices) + len(indices)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(vertices) // 12},
            {"bufferView": 0, "byteOffset": len(vertices), "componentType": 5125, "type": "SCALAR",
             "count": len(indices) // 4}]}).encode()
    chunks = b"".join(struct.pack("<I4s", len(data), kind) + data
                      for kind, data in ((b"JSON", text), (b"BIN", vertices + indices)))
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def sliced_put(vertices: bytes, indices: bytes) -> list[bytes]:
    piece = field(1, "map") + field(6, field(1, vertices) + field(2, indices))
    whole = field(1, 1) + field(4, field(14, piece))
    return [field(1, 1) + field(MORE, at + SLICE_BYTES < len(whole)) +
            field(SLICE, whole[at:at + SLICE_BYTES]) for at in range(0, len(whole), SLICE_BYTES)]


def ping_until(url: str, has_begun: Any, must_stop: Any, results: Any) -> None:
    """In another room of the same thread, a thousand times a second."""
    with closing(Peer(url)) as peer:
        peer.join("bystander")
        has_begun.set()
        worst, sequence = 0.0, 0
        while not must_stop.wait(0.001):
            began, sequence = time.perf_counter(), sequence + 1
            peer.send(ping(sequence))
            peer.receive()
            worst = max(worst, time.perf_counter() - began)
    results.put(worst)


def measure(server: Server, action: Callable[[], object]) -> tuple[float, float, float]:
    """Its milliseconds, the bystander's worst, and the server's megabytes afterwards."""
    has_begun, must_stop = Event(), Event()
    results: Any = Queue()
    bystander = Process(target=ping_until, args=(server.url, has_begun, must_stop, results))
    bystander.start()
    has_begun.wait()
    began = time.perf_counter()
    action()
    took = time.perf_counter() - began
    must_stop.set()
    worst = results.get()
    bystander.join()
    return 1000 * took, 1000 * worst, metrics(server.admin)["sinew_memory_bytes"] / 1e6


def serve(build: Path, put: list[bytes]) -> dict[str, tuple[float, float, float]]:
    def ask(peer: Peer, messages: list[bytes]) -> None:
        for message in messages:
            peer.send(message)
        while (reply := peer.receive()).get(1) != 1:
            pass
        assert DONE in reply, reply

    with closing(Server(build)) as server:
        first, second, watcher = (Peer(server.url) for _ in range(3))
        first.join("first")
        second.join("second")
        watcher.join("first", more=VIEWER)
        subscribe = [field(1, 1) + field(SUBSCRIBE, b"")]
        return {"nothing, for 0.3 s": measure(server, lambda: time.sleep(0.3)),
                "a first room's put": measure(server, lambda: ask(first, put)),
                "a second room's": measure(server, lambda: ask(second, put)),
                "a watcher's download": measure(server, lambda: ask(watcher, subscribe))}


def read(build: Path, mesh: tuple[bytes, bytes]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "map.glb").write_bytes(glb(*mesh))
        (folder / "post.json").write_text('{"rig": {"bones": [{"name": "post"}]}}')
        command: list[Any] = [build / "sinew", "run", folder / "post.json", "--level",
                              folder / "map.glb", "--frames"]
        # A run stops at a frames file that is missing, just after it has read the level.
        for what, frames in ("reading the GLB", "missing"), ("reading and building it", "-"):
            times = []
            for _ in range(TURNS):
                began = time.perf_counter()
                subprocess.run([*command, frames], input=b'{"tick": 0}', capture_output=True)
                times.append(1000 * (time.perf_counter() - began))
            print(f"  {what:24}{min(times):8.0f}")


def main() -> None:
    build, triangles = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    mesh = terrain(triangles, 1)
    print(f"A map of {len(mesh[1]) // 12:,} triangles, in {sum(map(len, mesh)) / 1e6:.0f} MB; "
          f"the best of {TURNS}:\n  {'':24}{'ms':>8}{'worst wait, ms':>16}{'server, MB':>12}")
    read(build, mesh)
    put = sliced_put(*mesh)
    turns = [serve(build, put) for _ in range(TURNS)]
    for what in turns[0]:
        took, worst, memory = (min(turn[what][i] for turn in turns) for i in range(3))
        print(f"  {what:24}{took:8.0f}{worst:16.1f}{memory:12.0f}")


if __name__ == "__main__":
    main()
