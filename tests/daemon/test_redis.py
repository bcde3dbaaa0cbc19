"""Redis stalls, fills up, or is set up in a way that cannot work."""

import select
import signal
import time

from clusters import REDIS, ClusterCase, freeze
from daemons import eventually
from harness import PATIENCE, main
from peers import GO_AWAY, PONG, field, get, ping

DONE = 4


class Faults(ClusterCase):
    def start_rooms(self, *options):
        """Two that have been saved."""
        self.start_redis()
        self.node = self.start_node(1, *options)
        self.node.wait_until_ready()
        peers = [self.answer(self.node["tcp"], room)[0] for room in ("edited", "quiet")]
        time.sleep(1)
        return peers

    def edit(self, peer, sequence):
        """Sets the wind. Tells whether that is acknowledged, or the room pauses instead."""
        def is_answered():
            return bool(select.select([peer.socket], [], [], 0.02)[0])

        peer.send(field(1, sequence) + field(4, field(11, b"")))
        eventually(lambda: is_answered() or self.node.metric("paused_rooms"))
        return is_answered() and DONE in peer.receive()

    def test_in_a_stall_only_a_second_of_edits_is_acknowledged(self):
        self.lease = 4
        edited, quiet = self.start_rooms()
        freeze(self.redis)
        sent = []
        while len(sent) < 50:
            sent.append(time.monotonic())
            if not self.edit(edited, len(sent)):
                break
            time.sleep(0.05)
        self.assertLess(sent[-2] - sent[1], 1)
        self.assertGreaterEqual(self.node.metric("paused_rooms"), 1)
        quiet.send(ping(1))
        self.assertIn(PONG, quiet.receive())
        self.redis.send_signal(signal.SIGCONT)
        self.assertIn(DONE, edited.receive())

    def test_a_stop_in_a_stall_fails_only_if_it_loses_edits(self):
        for edits in False, True:
            peer, _ = self.start_rooms("--stop-seconds=1")
            freeze(self.redis)
            self.assertTrue(not edits or self.edit(peer, 1))
            self.node.process.terminate()
            self.node.process.communicate(timeout=PATIENCE)
            self.assertEqual(self.node.process.returncode, edits, self.node.log())
            self.assertEqual('room "edited" has edits that may not' in self.node.log(), edits)
            self.kill_redis()

    def test_a_stop_in_a_stall_does_not_let_a_held_reply_out(self):
        self.lease = 4
        peer, _ = self.start_rooms("--stop-seconds=1")
        freeze(self.redis)
        self.assertTrue(self.edit(peer, 1))
        time.sleep(1.05)
        self.assertFalse(self.edit(peer, 2))
        self.node.process.terminate()
        self.assertIn(GO_AWAY, peer.receive())
        self.node.process.communicate(timeout=PATIENCE)

    def test_a_full_redis_shows_in_the_metrics_and_stops_neither_node_nor_room(self):
        peer, _ = self.start_rooms()
        self.ask_redis("CONFIG", "SET", "maxmemory", 1)
        self.assertTrue(self.edit(peer, 1))
        eventually(lambda: self.node.metric("save_failures_total") > 3)
        self.assertEqual([self.node.metric(name) for name in ("redis_up", "paused_rooms")], [0, 0])
        self.assertEqual(get(self.node["http"], "/readyz")[0], 200)
        self.assertEqual(self.node.log().count("OOM"), 1)
        self.assertFalse(self.edit(peer, 2))
        self.assert_failure(self.answer(self.node["tcp"], "edited")[2], "io", "refuses to save")
        self.ask_redis("CONFIG", "SET", "maxmemory", 0)
        self.assertIn(DONE, peer.receive())
        eventually(lambda: self.node.metric("redis_up"))


class Kinds(ClusterCase):
    def test_a_redis_cluster_is_refused(self):
        self.start_redis("--cluster-enabled", "yes")
        for database in "", "/3":
            node = self.start_node(1, redis=self.redis_url + database)
            node.process.communicate(timeout=PATIENCE)
            self.assertEqual(node.process.returncode, 1)
            self.assertRegex(node.log(), "error .*Redis Cluster")

    def test_an_evicting_policy_draws_a_warning(self):
        self.start_redis()
        for number, policy in enumerate(("noeviction", "volatile-lru"), 1):
            self.ask_redis("CONFIG", "SET", "maxmemory-policy", policy)
            node = self.start_node(number)
            node.wait_until_ready()
            self.assertEqual(f"maxmemory-policy {policy}" in node.log(), policy != "noeviction")

    def test_tls_that_wants_a_certificate_gets_one(self):
        self.certify(f"IP:{self.hub}")
        self.start_redis("--port", 0, "--tls-port", REDIS, "--tls-cert-file", "chain.pem",
                         "--tls-key-file", "leaf.key", "--tls-ca-cert-file", self.ca_file)
        url, trust = f"rediss://{self.hub}:{REDIS}", f"--redis-ca-file={self.ca_file}"
        certificate = f"--redis-cert-file={self.folder / 'chain.pem'}"
        self.start_node(1, trust, redis=url).wait_for("cannot use Redis")
        self.start_node(2, trust, certificate, f"--redis-key-file={self.folder / 'leaf.key'}",
                        redis=url).wait_until_ready()
        options = f"--redis={url}", "--advertise=tcp://127.0.0.1:1", certificate
        self.fails_to_start(2, "need each other", *options)
        self.fails_to_start(1, "certificate's key", *options, "--redis-key-file=/no/file")


if __name__ == "__main__":
    main()
