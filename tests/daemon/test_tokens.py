"""What a token decides after the hello: resuming, renewing, removed keys, and how many use it."""

import signal
import time

from clusters import MEMBER, RESUME_KEY, ClusterCase
from daemons import SECRET, DaemonCase, eventually
from harness import main
from peers import GO_AWAY, PONG, REFUSAL, WELCOME, Failure, field, hello, metrics, ping, sign

OTHER = SECRET[::-1]
DONE, RENEW, GOODBYE, WAITS = 4, 34, 29, 6


def resuming(welcome):
    return field(10, welcome[RESUME_KEY])


def renew(peer, token, sequence=1):
    """The failure, if it is refused."""
    peer.send(field(1, sequence) + field(RENEW, token))
    reply = peer.receive()
    return None if DONE in reply else Failure.read(reply[REFUSAL])


def is_served(peer, sequence=100):
    peer.send(ping(sequence))
    return PONG in peer.receive()


def wait_past(moment):
    time.sleep(max(moment - time.time(), 0) + 0.05)


class Members(DaemonCase):
    def setUp(self):
        super().setUp()
        self.old, self.new = self.secret_file(), self.write("other", OTHER.decode())

    def serve(self, *options):
        self.server = self.start("tcp http", "--secret-file", self.old, "--secret-file", self.new,
                                 *options)
        self.url = self.server["tcp"]

    def member(self, token, room="arena"):
        peer = self.peer(self.url)
        return peer, peer.join(room, token)

    def test_an_expired_token_keeps_its_member_but_does_not_resume(self):
        self.serve()
        expiry = time.time() + 1.5
        (stays, _), (lost, welcome), (renewed, second) = (
            self.member(sign(SECRET, exp=expiry)) for _ in range(3))
        wait_past(expiry)
        self.assertIsNone(renew(renewed, sign(SECRET)))
        lost.close()
        renewed.close()
        for token, cause in [("", "has expired"), (sign(SECRET, exp=expiry), "has expired"),
                             (sign(SECRET, room="lobby"), "must allow the room")]:
            self.assert_failure(self.turned_away(self.url, "arena", token, resuming(welcome)),
                                "denied", cause)
        self.assertTrue(is_served(stays))
        again = self.peer(self.url).join("arena", more=resuming(second))
        self.assertEqual(again[MEMBER], second[MEMBER])
        again = self.peer(self.url).join("arena", sign(SECRET), resuming(welcome))
        self.assertEqual(again[MEMBER], welcome[MEMBER])

    def test_a_renewal_must_allow_as_much(self):
        self.serve()
        peer, _ = self.member(sign(SECRET, role="player", characters=[7]))
        bad = [sign(SECRET, role="viewer"), sign(SECRET, role="player", characters=[8]),
               sign(SECRET, role="player", characters=[7], room="lobby"), "nonsense",
               sign(SECRET, role="player", characters=[7], exp=1)]
        for sequence, token in enumerate(bad, 1):
            self.assertEqual(renew(peer, token, sequence).status, "denied")
        self.assertIsNone(renew(peer, sign(OTHER, role="player", characters=[7, 8]), 9))

    def test_removing_a_key_ends_its_members_and_no_others(self):
        for remove in (lambda: self.old.write_text("x" * 32), lambda: self.old.write_text(""),
                       lambda: self.old.unlink()):
            self.secret_file()
            self.serve()
            (other, _), (moved, _), (ended, _), (away, welcome) = (
                self.member(sign(key)) for key in (OTHER, SECRET, SECRET, SECRET))
            waiting = self.peer(self.url)
            waiting.send(hello("later", sign(SECRET, room="later"), field(WAITS, 1)))
            self.assertIsNone(renew(moved, sign(OTHER)))
            away.close()
            remove()
            for peer in ended, waiting:
                self.assert_failure(peer.last_words(), "denied", "no longer has")
            self.assert_failure(self.turned_away(self.url, "arena", more=resuming(welcome)),
                                "not_found", "cannot resume")
            self.assertTrue(is_served(other) and is_served(moved))

    def test_the_last_key_is_kept(self):
        self.serve()
        peer, _ = self.member(sign(SECRET))
        self.old.unlink()
        self.new.unlink()
        self.server.wait_for("no key would be left")
        self.assertTrue(is_served(peer))

    def test_each_role_has_its_limit_and_those_who_may_resume_count(self):
        self.serve("--viewer-token-connections", 3, "--authority-token-connections", 2)
        for role, most in ("authority", 2), ("player", 16), ("viewer", 3):
            token = sign(SECRET, role=role)
            members = [self.member(token) for _ in range(most)]
            members[0][0].close()
            self.assert_failure(self.turned_away(self.url, "arena", token), "limit",
                                f"limit of {most} clients")
            self.member(sign(SECRET, role=role, sub="another"))
            self.peer(self.url).join("arena", more=resuming(members[0][1]))
            members[1][0].send(field(GOODBYE, b""))
            members[1][0].last_words()
            self.member(token)

    def test_neither_waiting_nor_resuming_gets_round_the_limit(self):
        self.serve("--token-connections", 1)
        token = sign(SECRET, role="player")
        _, welcome = self.member(token)
        answers = []
        for _ in range(5):
            peer = self.peer(self.url)
            peer.send(hello("arena", more=resuming(welcome)))
            answers.append(peer.receive())
        self.assertIn(WELCOME, answers[0])
        self.assertIn(GO_AWAY, answers[-1])

        self.serve("--token-connections", 1)
        self.peer(self.url).send(hello("arena", token, field(WAITS, 1)))
        eventually(lambda: metrics(self.server["http"])["sinew_connections"] == 1)
        self.assert_failure(self.turned_away(self.url, "arena", token, field(WAITS, 1)), "limit",
                            "token_connections")

    def test_tokens_that_are_minted_together_differ(self):
        mint = ["token", "--secret-file", self.old, "--room=arena", "--role=player"]
        self.assertEqual(len({self.output(*mint) for _ in range(4)}), 4)


class Commands(ClusterCase):
    def test_a_token_file_carries_commands_through_a_change_of_keys(self):
        old, new = self.secret_file(), self.write("other", OTHER.decode())
        server = self.start("tcp http", "--secret-file", old, "--secret-file", new)
        token = self.write("token", sign(SECRET) + "\r\n")
        character, frames = self.mannequin()
        lines = frames.read_text().splitlines(keepends=True)
        access = "--server", server["tcp"], "--room", "arena", "--token-file", token
        run = self.player("run", character, "--frames", "-", *access)
        run.play(lines[:2])
        watch = self.player("watch", *access)
        load = self.player("load", character, "--frames", frames, "--seconds", 4, *access)
        eventually(lambda: metrics(server["http"])["sinew_characters"] == 2 and watch.count())
        self.write("next", sign(OTHER)).replace(token)
        time.sleep(1.5)
        old.unlink()
        server.wait_for("reloaded the keys")
        self.assertEqual(load.poses()[0]["errors"], 0)
        run.play(lines[2:4])
        self.assertIsNone(watch.process.poll())
        self.assertNotIn("no longer has", server.log())


class Moves(ClusterCase):
    def move(self, stop):
        """Gives the new node, and the welcomes of three members whose tokens have expired."""
        self.start_redis()
        kept = "--secret-file", self.secret_file()
        first = self.start_node(1, *kept, "--secret-file", self.write("other", OTHER.decode()))
        second = self.start_node(2, *kept)
        first.wait_until_ready()
        expiry = time.time() + 1.5
        peers = [self.peer(first["tcp"]) for _ in range(3)]
        welcomes = [peer.join("arena", sign(key, exp=expiry))
                    for peer, key in zip(peers, (SECRET, SECRET, OTHER))]
        wait_past(expiry)
        saves = first.metric("saves_total")
        peers[1].close()
        eventually(lambda: first.metric("saves_total") > saves)
        stop(first)
        return second["tcp"], welcomes

    def check(self, url, welcomes):
        present, away, of_removed_key = welcomes
        peer, welcome, failure = self.follow(url, "arena", resuming(present))
        self.assertIsNone(failure)
        self.assertEqual(welcome[MEMBER], present[MEMBER])
        self.assert_failure(self.follow(url, "arena", resuming(away))[2], "denied", "has expired")
        self.assert_failure(self.follow(url, "arena", resuming(of_removed_key))[2], "denied",
                            "no longer has")
        self.assertTrue(is_served(peer))
        peer.close()
        self.assert_failure(self.follow(url, "arena", resuming(present))[2], "denied", "expired")

    def test_a_hand_over_excuses_an_expiry_once_and_a_removed_key_never(self):
        self.check(*self.move(lambda node: node.stop(signal.SIGTERM)))

    def test_so_does_a_failover(self):
        self.check(*self.move(lambda node: node.kill()))


if __name__ == "__main__":
    main()
