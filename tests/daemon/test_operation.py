"""Settings, gauges, logs and stopping."""

import json
import os
import re
import resource
import signal
import subprocess

from daemons import DaemonCase, eventually
from harness import SINEWD, SOURCE, main, parse_lines, sinew
from peers import PONG, fields, get, metrics, ping

LIMITS = 7


def limit_numbers() -> dict[str, int]:
    schema = (SOURCE / "proto/sinew/v1/session.proto").read_text("utf-8")
    body = schema.split("message Limits {")[1].split("}")[0]
    return {name: int(number) for name, number in re.findall(r"(\w+) = (\d+);", body)}


def help_text() -> str:
    return subprocess.run([SINEWD, "--help"], capture_output=True, text=True, check=True).stdout


class Settings(DaemonCase):
    def test_every_limit_is_a_flag_and_a_variable_and_is_in_the_welcome(self) -> None:
        numbers = limit_numbers()
        wanted = {name: (5 << 20 if name.endswith("bytes") else 100) + number
                  for name, number in numbers.items()}
        wanted |= {"worker_share": 1, "history_seconds": 2, "hello_bytes": 999}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in wanted.items()]
        variables = {f"SINEW_{name.upper()}": str(value) for name, value in wanted.items()}
        for server in (self.start("tcp", *flags, env=os.environ | {"SINEW_RIG_BONES": "7"}),
                       self.start("tcp", env=os.environ | variables)):
            announced = fields(self.peer(server["tcp"]).join()[LIMITS])
            self.assertEqual(announced, {numbers[name]: value for name, value in wanted.items()})

    def test_the_manual_has_every_flag_and_each_limits_default(self) -> None:
        manual = (SOURCE / "docs/operations.md").read_text("utf-8")
        self.assertLessEqual(max(map(len, help_text().splitlines())), 100)
        for flag in re.findall(r"^  (--[\w-]+)", help_text(), re.MULTILINE):
            self.assertIn(f"`{flag}", manual)
        defaults = re.findall(r"(--\S+) .*\(([\w.]+)\)\.$", help_text().split("\nLimits")[1], re.M)
        self.assertEqual(len(defaults), len(limit_numbers()) - 1)
        for flag, default in defaults:
            self.assertIn(f"| `{flag}` | {default} |", manual)

    def test_variables_give_lists_and_switches(self) -> None:
        server = self.start("", env=os.environ | {
            "SINEW_LISTEN": "tcp://127.0.0.1:0, ws://0.0.0.0:0", "SINEW_ALLOW_ANONYMOUS": "true",
            "SINEW_THREADS": "3", "SINEW_SERVER_BYTES": "1.5GiB", "SINEW_RECORD": ""})
        self.assertEqual([server.next_url()[:3] for _ in range(2)], ["tcp", "ws:"])
        self.assertRegex(server.stop(), "3 threads, .* and 1536 MiB")

    def test_a_bad_setting_is_named(self) -> None:
        for variable, value in [("SINEW_THREADS", "0"), ("SINEW_ALLOW_ANONYMOUS", "maybe"),
                                ("SINEW_ROOM_BYTES", "4X"), ("SINEW_IDLE_SECONDS", "nan")]:
            self.fails_to_start(2, variable + " must be", env=os.environ | {variable: value})
        for options, words in [("--listen wss://127.0.0.1:0", "needs --tls-cert-file"),
                               ("--tls-key-file k", "need each other"),
                               ("--admin-listen tcp://127.0.0.1:0", "must be http://"),
                               ("--allow-origin https://a.example/", "no slash"),
                               ("--room-byte 1G", 'the nearest is "--room-bytes"')]:
            self.fails_to_start(2, words, *options.split())


class Gauges(DaemonCase):
    def test_metrics_count_what_was_done_and_rooms_spread_over_the_threads(self) -> None:
        server = self.start("tcp ws", "--threads", 2, "--log-level", "debug")
        character, frames = self.mannequin()
        for room in "abcd":
            self.peer(server["tcp"]).join(room)
        report = self.lines("load", character, "--frames", frames, "--server", server["ws"],
                            "--connections", 3, "--characters", 2, "--seconds", 0.25)[0]
        self.assertEqual((report["character_frames"], report["errors"]), (90, 0))
        self.assertTrue(0 < report["p50_us"] <= report["p99_us"] <= report["max_us"])
        self.turned_away(server["tcp"], "bad\nname")
        eventually(lambda: metrics(server["ws"])["sinew_connections"] == 4)
        seen = metrics(server["ws"])
        for name, value in [("rooms", 4), ("characters", 0), ("frames_total", 90),
                            ("step_seconds_count", 45), ('step_seconds_bucket{le="+Inf"}', 45),
                            ('refusals_total{of="connection",code="invalid"}', 1)]:
            self.assertEqual(seen["sinew_" + name], value, name)
        self.assertGreater(seen["sinew_sent_bytes_total"], 90 * 31 * 40)
        self.assertGreater(seen["sinew_received_bytes_total"], 90 * 16)
        self.assertEqual(re.findall(r"on thread (\d)", server.stop()), list("0101"))
        manual = (SOURCE / "docs/operations.md").read_text("utf-8")
        for name in seen:
            self.assertIn(re.sub(r"(_bucket|_sum|_count)?({.*)?$", "", name), manual)

    def test_an_admin_port_has_the_gauges_to_itself(self) -> None:
        server = self.start("ws http https", *self.certify())
        for path in "/healthz", "/readyz", "/metrics":
            self.assertEqual([get(url, path, self.ca_file)[0] for url in server.urls.values()],
                             [404, 200, 200])
        self.assert_fails(sinew("status", server["http"]), 1, "HTTP status 404")

    def test_a_bare_probe_finds_the_flags_of_the_server_with_its_variables(self) -> None:
        host = "127." + ".".join(str(1 + byte % 250) for byte in os.urandom(3))
        variables = os.environ | {"SINEW_LISTEN": f"ws://{host}:17401"}
        for flag in "--admin-listen", "--listen":
            server = self.start("", flag, f"http://{host}:17402", env=variables)
            server.next_url()
            subprocess.run([SINEWD, "--probe"], env=variables, check=True)
            server.stop()
            self.fails_to_start(1, "not healthy", "--probe", env=variables)

    def test_the_probe_tells_a_running_server_from_none(self) -> None:
        server = self.start("tcp ws")
        for url in server.urls.values():
            subprocess.run([SINEWD, "--probe", "--listen", url], check=True)
        self.fails_to_start(1, "not well", "--probe", "--listen", "ws" + server["tcp"][3:])
        server.stop()
        self.fails_to_start(1, "not healthy", "--probe", "--listen", server["ws"])

    def test_status_lists_rooms_and_characters(self) -> None:
        url = self.start("tcp", "--threads", 3)["tcp"]
        self.assertEqual(self.output("status", url), "0 rooms, 0 characters\n")
        character, frames = self.mannequin()
        self.peer(url).join()
        run = self.enterContext(subprocess.Popen(
            [os.environ["SINEW"], "run", character, "--frames", frames, "--server", url, "--room",
             "Zoë's <b>", "--live", "--loop"], stdout=subprocess.PIPE))
        self.addCleanup(run.kill)
        assert run.stdout
        run.stdout.readline()
        self.assertRegex(self.output("status", url),
                         r'room "Zoë\'s <b>": live, 60 Hz.*\n  1 authority, 0 players, 0 viewers\n'
                         r"  character 1: .*, at tick \d+\n(.|\n)*2 rooms, 1 character\n")
        rooms = {room["room"]: room for room in self.lines("status", url, "--json")}
        self.assertEqual(rooms[""]["characters"], [])
        self.assertEqual(rooms["Zoë's <b>"]["characters"][0]["owner"], 1)


class Logs(DaemonCase):
    def test_json_lines_hold_a_clients_text_as_text(self) -> None:
        server = self.start("tcp", "--log-format", "json")
        room = '"},{"level":"error \\ é'
        peer = self.peer(server["tcp"])
        peer.join(room)
        peer.send(b"\xff")
        peer.last_words()
        self.turned_away(server["tcp"], "a\nb\x1b[2J\u0085")
        dropped, refused = [line for line in parse_lines(server.stop()) if line["level"] != "info"]
        self.assertEqual((dropped["room"], dropped["code"]), (room, "protocol"))
        self.assertRegex(dropped["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
        self.assertRegex(refused["peer"], r"^tcp://127\.0\.0\.1:\d+$")
        self.assertIn('"a?b?[2J??"', refused["message"], json.dumps(refused))

    def test_a_flood_of_lines_is_cut_short_and_counted(self) -> None:
        server = self.start("tcp", "--log-rate", 2)
        for _ in range(200):
            self.turned_away(server["tcp"], "\n")
        log = server.stop()
        left_out = sum(map(int, re.findall(r"left out (\d+) lines", log)))
        self.assertGreater(left_out, 0)
        self.assertEqual(log.count("refused") + left_out, 200)

    def test_a_log_that_no_one_reads_holds_no_one_up(self) -> None:
        server = self.start("ws", "--log-rate", 1e6, stderr=subprocess.PIPE)
        for _ in range(1500):
            peer = self.peer(server["ws"])
            peer.send(b"\x82\x01\xf5\x01\x12\xf2\x01\n" + b"x" * 241)
            peer.last_words()
            peer.close()
        self.assertGreater(metrics(server["ws"])["sinew_dropped_log_lines_total"], 0)


class Stopping(DaemonCase):
    def test_sigterm_drains_then_sends_clients_away_and_ends_recordings(self) -> None:
        server = self.start("tcp ws http", "--drain-seconds", 3600, "--record", self.folder)
        members = [self.peer(server[scheme]) for scheme in ("tcp", "ws")]
        for member in members:
            member.join("arena")
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: get(server["http"], "/readyz") == (503, "the server is stopping\n"))
        self.assertEqual(get(server["http"], "/healthz"), (200, "ok\n"))
        members[0].send(ping(1))
        self.assertIn(PONG, members[0].receive())
        server.stop()
        for member in members:
            self.assert_failure(member.last_words(), "closed", "the server is stopping")
        self.assertEqual(sinew("replay", *self.folder.glob("arena-*")).stderr, "")

    def test_recordings_are_private_and_one_that_cannot_begin_is_counted(self) -> None:
        folder = self.folder / "recordings"
        server = self.start("tcp http", "--record", folder, umask=0)
        self.peer(server["tcp"]).join("arena")
        recording, = folder.iterdir()
        self.assertEqual([path.stat().st_mode & 0o777 for path in (folder, recording)],
                         [0o700, 0o600])
        self.assertEqual(metrics(server["http"])["sinew_recording_failures_total"], 0)
        folder.rename(self.folder / "elsewhere")
        self.peer(server["tcp"]).join("lobby")
        self.assertEqual(metrics(server["http"])["sinew_recording_failures_total"], 1)

    def test_the_drain_ends_by_itself(self) -> None:
        self.assertIn("stopping in 0.2 seconds", self.start("tcp", "--drain-seconds", 0.2).stop())

    def test_a_full_disk_stops_the_recording_and_not_the_room(self) -> None:
        server = self.start("tcp http", "--record", self.folder, preexec_fn=lambda:
                            resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000)))
        character, frames = self.mannequin()
        run = ["run", character, "--frames", frames]
        self.assertEqual(self.output(*run, "--server", server["tcp"]), self.output(*run))
        self.assertEqual(metrics(server["http"])["sinew_recording_failures_total"], 1)
        self.assertEqual(server.stop().count("the room goes on"), 1)
        self.assertIn(len(self.lines("replay", *self.folder.glob("private-*"))), range(5, 100))


if __name__ == "__main__":
    main()
