"""sinew run in a room, sinew watch, sinewd --record and sinew replay."""

import json
import resource
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

from harness import PATIENCE, SINEW, SINEWD, SOURCE, Case, Json, main, parse_lines, sinew
from scenes import figure

SAMPLE = SOURCE / "tests/cli/samples/room-1.sinewrec"

TARGET = figure({"hit_reaction": {"bone": "Spine"}},
                hitboxes=[{"bone": "Head", "to": [0, 0.1, 0], "radius": 0.1}])
SHOT = {"origin": [0, 1.65, 3], "direction": [0, 0, -1]}
FRAMES: list[Json] = [
    {"tick": 0},
    {"tick": 2, "root": {"translation": [0, 0, 0.1]},
     "events": [{"shot": {**SHOT, "time": 0.02, "strength": 25}}]},
    {"time": 0.04},
    {"tick": 5, "events": [{"shot": {**SHOT, "time": -9}}, {"shot": {**SHOT, "origin": [9] * 3}}]},
    {"tick": 9},
]


def sealed(data: bytes) -> bytes:
    return data + struct.pack("<I", zlib.crc32(data))


def container(records: list[bytes], version: int = 1) -> bytes:
    """Written from docs/rooms.md alone."""
    header = sealed(b"\x89SINEWR\n" + struct.pack("<I", version))
    return header + b"".join(sealed(struct.pack("<I", len(r))) + sealed(r) for r in records)


def records_of(data: bytes) -> list[bytes]:
    records, at = [], 16
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at)
        records.append(data[at + 8:at + 8 + size])
        at += size + 12
    return records


def without_character(lines: list[Json]) -> list[Json]:
    return [{key: value for key, value in line.items() if key != "character"} for line in lines]


class Program:
    """A sinew that runs beside the test."""

    def __init__(self, case: Case, *arguments: object) -> None:
        self.process = subprocess.Popen([SINEW, *map(str, arguments)], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, encoding="utf-8")
        case.enterContext(self.process)
        case.addCleanup(self.process.kill)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def play(self, frame: Json) -> str:
        print(json.dumps(frame), file=self.input, flush=True)
        return self.output.readline()

    def rest(self) -> str:
        self.input.close()
        text = self.output.read()
        assert self.process.wait(PATIENCE) == 0
        return text


class Rooms(Case):
    def setUp(self) -> None:
        super().setUp()
        self.tapes = self.folder / "tapes"
        self.url = self.serve("tcp://127.0.0.1:0", "--record", str(self.tapes),
                              "--grace-seconds", "1000")
        self.target = self.character(TARGET)

    def start(self, command: str, *arguments: object, room: str = "arena") -> Program:
        return Program(self, command, "--server", self.url, "--room", room, *arguments)

    def start_run(self, room: str = "arena") -> Program:
        return self.start("run", self.target, "--frames", "-", room=room)

    def recording(self) -> Path:
        (path,) = self.tapes.iterdir()
        return path

    def test_watch_replay_and_an_offline_run_print_the_same(self) -> None:
        offline = self.output("run", self.target, "--frames", self.frames(FRAMES))
        watch, run = self.start("watch"), self.start_run()
        # Whether the watcher came before the room or after, it has the first pose from here on.
        played, watched = run.play(FRAMES[0]), watch.output.readline()
        played += "".join(run.play(frame) for frame in FRAMES[1:]) + run.rest()
        watched += watch.rest()
        self.assertEqual(played, offline)
        self.assertEqual(watched.replace('"character":1,', ""), offline)
        self.assertEqual(self.output("replay", self.recording()), watched)

    def test_runs_share_a_room_and_a_late_watcher_sees_them_all(self) -> None:
        first, second = self.start_run(), self.start_run()
        poses = [first.play({"tick": 3}), second.play({"tick": 3, "root": {"scale": [3] * 3}})]
        late = self.start("watch", "--count", 3)
        seen = parse_lines(late.output.readline() + late.output.readline())
        self.assertCountEqual(without_character(seen), parse_lines("".join(poses)))

        (hit,) = json.loads(second.play({"tick": 4, "events": [{"shot": SHOT}]}))["hits"]
        (line,) = parse_lines(late.rest())
        self.assertEqual(line["hits"], [hit])
        self.assertEqual({hit["character"], line["character"]}, {1, 2})

    def test_a_watcher_with_a_budget_gets_compact_poses(self) -> None:
        run = self.start_run()
        run.play({"tick": 3, "root": {"translation": [1.2346, 0, 0]}})
        for flags in (["--near", "0,1.5,-2e1"], ["--follow", 1, "--bandwidth", "16K"]):
            (line,) = parse_lines(self.start("watch", "--count", 1, "--space", "world",
                                             *flags).rest())
            error = abs(line["bones"]["Hips"]["translation"][0] - 1.2346)
            self.assertTrue(0.00001 < error < 0.001, error)
        for place in ("1,2", "1,2,3,4", "a,b,c", "1,2,nan"):
            refused = sinew("watch", "--server", self.url, "--room", "arena", "--near", place)
            self.assert_fails(refused, 2, "--near must be three numbers")

    def test_a_live_loop_keeps_time_and_leaves_at_once_when_stopped(self) -> None:
        frames = self.frames({"tick": tick, "root": {"translation": [tick, 0, 0]}}
                             for tick in range(600, 610))
        began = time.monotonic()
        watch = self.start("watch")
        run = self.start("run", self.target, "--frames", frames, "--live", "--realtime", "--loop")
        watched = watch.output.readline()
        ticks = [json.loads(run.output.readline())["tick"] for _ in range(25)]
        self.assertGreater(ticks[-1], ticks[0] + 23)
        self.assertLess(ticks[-1] / 60, time.monotonic() - began + 0.1)
        run.process.terminate()
        self.assertEqual(run.process.wait(PATIENCE), -signal.SIGTERM)
        self.assertTrue(self.output("replay", self.recording()).endswith(watched + watch.rest()))

    def test_a_loop_moves_times_on_and_jumps_back_to_its_start(self) -> None:
        run = Program(self, "run", self.target, "--frames", self.frames(FRAMES), "--loop")
        lines = [json.loads(run.output.readline()) for _ in range(12)]
        self.assertEqual([line["tick"] for line in lines],
                         [0, 2, 2, 5, 9, 10, 12, 12, 15, 19, 20, 22])
        self.assertEqual(lines[11]["hits"][0]["hitbox"], "Head")

    def test_realtime_takes_as_long_as_its_frames(self) -> None:
        began = time.monotonic()
        self.output("run", self.target, "--frames", self.frames([{"time": 500}, {"time": 500.3}]),
                    "--realtime")
        self.assertGreater(time.monotonic() - began, 0.3)

    def test_a_room_keeps_its_clock(self) -> None:
        self.start_run().play({"tick": 0})
        arguments = ["run", self.target, "--frames", self.frames(FRAMES), "--live"]
        self.assert_fails(sinew(*arguments), 2, "--live needs --server")
        self.assert_fails(sinew(*arguments, "--server", self.url, "--room", "arena"), 1,
                          "driven, not live")

    def test_a_rooms_name_cannot_steer_its_recording(self) -> None:
        names = ["../../x", "/tmp/x", "-rf", "..", "é" * 127, "a b", "a b"]
        for name in names:
            self.output("run", self.target, "--frames", self.frames(FRAMES), "--server", self.url,
                        f"--room={name}")
        files = [path.name for path in self.tapes.iterdir()]
        self.assertEqual(len(files), len(names))
        for file in files:
            self.assertRegex(file, r"^\w[\w-]*-\d{8}T\d{6}Z-\d+\.sinewrec$")


class Recordings(Case):
    def replay(self, data: bytes) -> "subprocess.CompletedProcess[str]":
        (self.folder / "tape").write_bytes(data)
        return sinew("replay", self.folder / "tape")

    def test_the_sample_of_version_1_still_plays(self) -> None:
        done = sinew("replay", SAMPLE)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        as_first_released = done.stdout.replace('"hitbox_index":0,', "")
        self.assertEqual(as_first_released, SAMPLE.with_suffix(".jsonl").read_text("utf-8"))
        self.assertEqual(container(records_of(SAMPLE.read_bytes())), SAMPLE.read_bytes())

    def test_a_cut_one_plays_to_its_last_whole_record_and_says_so(self) -> None:
        records = records_of(SAMPLE.read_bytes())
        done = self.replay(container(records[:-3])[:-1])
        self.assert_fails(done, 0, f"cut off after record {len(records) - 4}")
        self.assertEqual(done.stdout, self.output("replay", SAMPLE, "--count", len(FRAMES) - 2))
        self.assert_fails(self.replay(b""), 1, "cut off before")

    def test_damage_and_later_versions_are_told(self) -> None:
        whole = SAMPLE.read_bytes()
        records = records_of(whole)
        self.assert_fails(self.replay(whole[:-1] + bytes([whole[-1] ^ 1])), 1,
                          f"record {len(records)}", "damaged")
        self.assert_fails(self.replay(container(records, version=2)), 1, "version 2")
        self.assert_fails(self.replay(container([records[0], b"\x7a\x00"])), 1, "later release")
        self.assert_fails(self.replay(container([records[0], b"\x12\x02\x40\x07"])), 1,
                          "record 2", "no character 7")
        self.assert_fails(self.replay(b"{}"), 1, "not a Sinew recording")
        self.assert_fails(sinew("replay", self.folder / "absent"), 1, "absent", "No such file")

    def test_a_failed_write_stops_the_recording_and_not_the_room(self) -> None:
        character, walk = self.mannequin()
        server = subprocess.Popen(
            [SINEWD, "--listen", "tcp://127.0.0.1:0", "--record", self.folder / "tapes"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)))
        self.addCleanup(server.kill)
        assert server.stdout
        url = server.stdout.readline().split()[-1]
        offline = self.output("run", character, "--frames", walk)
        self.assertEqual(self.output("run", character, "--frames", walk, "--server", url), offline)
        server.terminate()
        self.assertEqual(server.communicate(timeout=PATIENCE)[1].count("stopped recording"), 1)

        done = sinew("replay", *(self.folder / "tapes").iterdir())
        self.assert_fails(done, 0, "cut off")
        self.assertTrue(done.stdout and
                        offline.startswith(done.stdout.replace('"character":1,', "")))

    def test_sinewd_refuses_a_folder_that_it_cannot_record_in(self) -> None:
        done = subprocess.run([SINEWD, "--listen", "tcp://127.0.0.1:0", "--record", SAMPLE],
                              capture_output=True, text=True, timeout=PATIENCE)
        self.assert_fails(done, 1, "not a folder")


if __name__ == "__main__":
    main()
