"""Tokens, keys and TLS."""

import os
import signal
import ssl
import time
from typing import Any

from daemons import SECRET, DaemonCase
from harness import main, parse_lines, sinew
from peers import PONG, field, ping, sign

ROOM, ROLE, RESUME_KEY = 3, 5, 9
AUTHORITY, PLAYER = 1, 2


class Tokens(DaemonCase):
    def test_each_bad_token_is_refused_with_its_cause_and_none_is_logged(self) -> None:
        server = self.start("tcp ws", "--secret-file", self.secret_file(), "--log-level", "debug",
                            "--log-rate", 1000)
        good = sign(SECRET)
        header, _, signature = good.split(".")
        bad = {
            "": "is required",
            sign(SECRET, exp=time.time() - 1): "has expired",
            sign(SECRET, exp=time.time() * 1000): "in milliseconds",
            sign(SECRET, nbf=time.time() * 1000): "in milliseconds",
            sign(SECRET, exp=None): 'must have an "exp"',
            sign(SECRET, nbf=time.time() + 300): "not valid yet",
            sign(SECRET, room="lobby"): 'is for room "lobby", not for room "arena"',
            sign(SECRET, room="aren"): 'is for room "aren"',
            sign(SECRET, room=None, room_prefix="eu/"): 'rooms that begin with "eu/"',
            sign(SECRET, room=None): 'either a "room" or a "room_prefix"',
            sign(SECRET, role="king"): 'must have a "role"',
            sign(SECRET, aud="billing"): "audience",
            sign(SECRET, characters=-1): '"characters"',
            sign(SECRET[::-1]): "matches none of this server's keys",
            sign(SECRET, {"alg": "none"}).rsplit(".", 1)[0] + ".": "is not signed",
            sign(SECRET, {"alg": "None"}): "no key for",
            sign(SECRET, {"alg": "HS256", "crit": ["x"]}): '"crit"',
            ".".join([header, sign(SECRET, exp=4e9).split(".")[1], signature]): "matches none",
            good.rsplit(".", 1)[0] + ".": "matches none",
            "Bearer " + good: "not a JSON Web Token",
        }
        for url in server.urls.values():
            for token, cause in bad.items():
                self.assert_failure(self.turned_away(url, "arena", token), "denied", cause)
            self.assertEqual(self.peer(url).join("arena", good)[ROLE], AUTHORITY)
        log = server.stop()
        self.assertEqual(log.count("warning refused"), 2 * len(bad))
        for secret in [SECRET.decode(), *(part for token in bad for part in token.split("."))]:
            self.assertTrue(len(secret) < 12 or secret not in log)

    def test_a_public_key_is_no_secret(self) -> None:
        private, public = self.key_pair("key")
        server = self.start("tcp", "--public-key-file", public)
        both = self.start("tcp", "--public-key-file", public, "--secret-file", self.secret_file())
        for material in public.read_bytes(), public.read_bytes().strip():
            forged = sign(material)
            self.assert_failure(self.turned_away(server["tcp"], "", forged), "denied", "no key for")
            self.assert_failure(self.turned_away(both["tcp"], "", forged), "denied", "matches none")
        token = self.output("token", "--private-key-file", private, "--room=a", "--role=player")
        self.assertEqual(self.peer(server["tcp"]).join("", token.strip())[ROOM], b"a")
        self.fails_to_start(1, "key in PEM, and not a secret", "--secret-file", public)
        self.fails_to_start(1, "it is a private key", "--public-key-file", private)
        self.fails_to_start(1, "at least 32 bytes", "--secret-file", self.write("empty", ""))

    def test_a_token_gives_its_role_or_a_lesser_one(self) -> None:
        url = self.start("tcp", "--secret-file", self.secret_file(), "--audience", "eu")["tcp"]
        token = sign(SECRET, role="player", aud=["us", "eu"])
        self.assertEqual(self.peer(url).join("arena", token)[ROLE], PLAYER)
        self.assertEqual(self.peer(url).join("arena", token, field(4, 3))[ROLE], 3)
        self.assert_failure(self.turned_away(url, "arena", token, field(4, AUTHORITY)), "denied",
                            "only a player's")
        self.assert_failure(self.turned_away(url, "arena", sign(SECRET)), "denied", "audience")

    def test_a_resume_key_stands_in_for_a_token_on_any_thread(self) -> None:
        url = self.start("tcp", "--secret-file", self.secret_file(), "--threads", 4)["tcp"]
        token = sign(SECRET, room=None, room_prefix="")
        welcomes = [self.peer(url).join(room, token) for room in ["", "", "", "a", "", "b"]]
        for welcome in welcomes:
            room, key = welcome[ROOM].decode(), welcome[RESUME_KEY]
            self.assertEqual(self.peer(url).join(room, more=field(10, key))[RESUME_KEY], key)
            for guess in key[:-1] + bytes([key[-1] ^ 1]), b"", b"\xff" * 16:
                self.assert_failure(self.turned_away(url, room, more=field(10, guess)), "not_found",
                                    "cannot resume")

    def test_keys_rotate_without_a_restart(self) -> None:
        path = self.secret_file()
        server = self.start("tcp", "--secret-file", path)
        member = self.peer(server["tcp"])
        member.join("arena", sign(SECRET))
        path.write_bytes(b"short")
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("kept the old keys")
        self.peer(server["tcp"]).join("arena", sign(SECRET))

        self.write("next", SECRET[::-1].decode()).replace(path)  # With no signal.
        server.wait_for("reloaded the keys")
        self.peer(server["tcp"]).join("arena", sign(SECRET[::-1]))
        self.assert_failure(self.turned_away(server["tcp"], "", sign(SECRET)), "denied", "none")
        self.assert_failure(member.last_words(), "denied", "no longer has")

    def test_without_a_key_it_keeps_to_this_machine(self) -> None:
        for url in "tcp://0.0.0.0:0", "ws://[::]:0":
            self.fails_to_start(1, "--allow-anonymous", "--listen", "tcp://127.0.0.1:0",
                                "--listen", url)
        self.fails_to_start(2, "one or the other", "--allow-anonymous", "--secret-file", "any")
        for leave in ["--allow-anonymous"], ["--secret-file", str(self.secret_file())]:
            server = self.start("", "--listen", "tcp://0.0.0.0:0", *leave)
            self.assertRegex(server.next_url(), r"tcp://0\.0\.0\.0:[1-9]")
            server.stop()

    def test_the_commands_take_a_token_by_flag_or_by_variable(self) -> None:
        secret = self.secret_file()
        url = self.start("ws", "--secret-file", secret)["ws"]

        def mint(*options: object) -> str:
            return self.output("token", "--secret-file", secret, *options).strip()

        authority = mint("--room", "arena", "--role", "authority")
        self.assert_fails(sinew("demo", "--server", url), 1, "token: is required")
        self.assertIn("Streamed", self.output("demo", "--server", url, "--token", authority))
        for options, cause in [("--characters 0", "allows 0 characters"),
                               ("--expires-in -1", "has expired")]:
            token = mint("--any-room", "--role", "authority", *options.split())
            self.assert_fails(sinew("demo", "--server", url, "--token", token), 1, cause)

        for room in "arena", "arena-2", "lobby", "":
            self.peer(url).join(room, mint("--any-room", "--role", "authority"))
        self.assert_fails(sinew("status", url), 1, "token: is required")
        os.environ["SINEW_TOKEN"] = mint("--room-prefix", "arena", "--role", "viewer")
        self.addCleanup(os.environ.pop, "SINEW_TOKEN")
        seen = parse_lines(self.output("status", url, "--json"))
        self.assertEqual(sorted(room["room"] for room in seen), ["arena", "arena-2"])


class Transports(DaemonCase):
    def test_each_gives_the_bytes_of_a_local_run(self) -> None:
        server = self.start("tcp ws tls wss", *self.certify())
        character, frames = self.mannequin()
        run = ["run", character, "--frames", frames]
        wanted = self.output(*run)
        for url in [*server.urls.values(), server["wss"].replace("127.0.0.1", "localhost")]:
            self.assertEqual(self.output(*run, "--server", url, "--ca-file", self.ca_file), wanted)
        self.assertNotIn("warning", server.stop())

    def test_the_client_checks_the_chain_and_the_name(self) -> None:
        server = self.start("tls wss tcp", *self.certify("DNS:localhost"))
        for url in server["tls"], server["wss"]:
            named = url.replace("127.0.0.1", "localhost")
            self.output("status", named, "--ca-file", self.ca_file)
            self.assert_fails(sinew("demo", "--server", named), 1, "cannot connect", "not trusted")
            self.assert_fails(sinew("demo", "--server", url, "--ca-file", self.ca_file), 1,
                              "not trusted", "mismatch")
        self.assert_fails(sinew("demo", "--server", server["tcp"].replace("tcp", "tls")), 1, "TLS")
        self.assert_fails(sinew("status", server["tls"], "--ca-file", "absent"), 1, "absent")

        other = self.start("tls", *self.certify("DNS:game.example"))["tls"]
        self.assert_fails(sinew("status", other.replace("127.0.0.1", "localhost"), "--ca-file",
                                self.ca_file), 1, "hostname mismatch")

    def test_sighup_brings_a_new_certificate_and_leaves_connections_alone(self) -> None:
        server = self.start("tls", *self.certify(serial=1))

        def serial() -> Any:
            link = self.peer(server["tls"]).socket
            assert isinstance(link, ssl.SSLSocket)
            return (link.getpeercert() or {})["serialNumber"]

        member = self.peer(server["tls"])
        member.join()
        self.assertEqual(serial(), "01")
        self.certify(serial=2)
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("reloaded the certificate")
        self.assertEqual(serial(), "02")
        (self.folder / "root.key").replace(self.folder / "leaf.key")
        failures = server.log().count("kept the old certificate")
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("kept the old certificate", failures + 1)
        self.assertEqual(serial(), "02")
        member.send(ping(1))
        self.assertIn(PONG, member.receive())


if __name__ == "__main__":
    main()
