"""Several nodes as one: finding rooms, handing them over, and signing in to Redis."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

from clusters import MAY_RESUME, MEMBER, REDIRECT, REDIS, RESUME_KEY, ClusterCase
from daemons import eventually
from harness import SOURCE, main, parse_lines, sinew
from peers import field, get

VIEWER = field(4, 3)


def eventful(walk, turns=1):
    """The walk's lines with a hit, a shot or an edit on every few."""
    steps = parse_lines(walk.read_text())
    for tick in range(turns * len(steps)):
        frame = steps[tick % len(steps)] | {"time": tick / 60}
        frame["events"] = [{"hit": {"direction": [0, 0, -1], "strength": 20}}] * (tick % 20 == 5)
        if tick % 7 == 0:
            name = f"nod{tick // 14}"
            frame["events"].append({"remove": {"modifier": name}} if tick % 14 else {"insert": {
                "modifier": {"name": name, "breathing": {}}}})
        if tick % 9 == 0 and tick > 30:
            origin = steps[(tick - 30) % len(steps)]["root"]["translation"]
            frame["events"].append({"shot": {"time": (tick - 30) / 60, "direction": [0, 0, -1],
                                             "origin": [origin[0], 1.2, origin[2] + 5]}})
        yield json.dumps(frame) + "\n"


class Finding(ClusterCase):
    def test_fifty_who_join_at_once_end_up_in_one_room(self):
        self.start_cluster()
        gate = threading.Barrier(50)

        def join(_):
            gate.wait()
            return self.follow(self.balancer, "arena")

        with ThreadPoolExecutor(50) as pool:
            joined = list(pool.map(join, range(50)))
        self.assertEqual(sorted(welcome[MEMBER] for _, welcome, _ in joined), list(range(1, 51)))
        self.assertEqual(self.owner().metric("connections"), 50)
        self.assertGreater(sum(node.metric("redirects_total") for node in self.nodes), 20)

    def test_a_redirect_suits_the_client_and_an_ended_room_leaves_nothing(self):
        self.start_cluster()
        first, second, _ = self.nodes
        peer, _, _ = self.answer(first["tcp"], "a b\"{é}")
        for scheme in ("tcp", "ws"):
            go_away = self.answer(second[scheme], "a b\"{é}")[1]
            self.assertEqual((go_away[REDIRECT].decode(), go_away[MAY_RESUME]), (first[scheme], 1))
        self.assert_failure(self.answer(second["tcp"], "other", VIEWER)[2], "not_found",
                            "a viewer cannot make one")
        eventually(lambda: self.ask_redis("KEYS", "sinew:saved:*"))
        peer.send(field(29, b""))
        peer.last_words()
        peer.close()
        eventually(lambda: not self.ask_redis("KEYS", "sinew:*:named:*"))

    def test_a_full_node_passes_new_rooms_on_until_all_are_full(self):
        self.start_cluster("--server-rooms=1")
        for room in "abc":
            self.assertIsNone(self.follow(self.nodes[0]["tcp"], room)[2])
        self.assertEqual([node.metric("rooms") for node in self.nodes], [1, 1, 1])
        self.assert_failure(self.follow(self.balancer, "d")[2], "limit", "no server has space")
        self.assertIsNone(self.follow(self.nodes[0]["tcp"], "c")[2])


class HandingOver(ClusterCase):
    def connections(self):
        return sum(node.metric("connections") for node in self.nodes)

    def move_in_mid_flinch(self, *room, precision=()):
        character, walk = self.mannequin()
        lines = list(eventful(walk))[:90]
        calm = self.output("run", character, "--frames=-", *precision, input="".join(lines))
        self.assertIn('"distance"', calm)
        player = self.player("run", character, "--frames=-", "--server", self.balancer,
                             *precision, *room)
        player.play(lines[:47])
        self.assertIn("has been handed over", self.owner().stop())
        player.play(lines[47:])
        self.assertEqual(self.owner().metric('room_moves_total{how="taken_whole"}'), 1)
        self.assertEqual((player.finish(), player.errors), (calm, ""))
        return parse_lines(calm)

    def test_a_room_that_moves_in_mid_flinch_gives_the_same_bytes(self):
        self.start_cluster()
        watcher = self.player("watch", "--server", self.balancer, "--room=arena")
        eventually(self.connections)
        calm = self.move_in_mid_flinch("--room=arena")
        self.assertEqual([pose["bones"] for pose in watcher.poses()],
                         [pose["bones"] for pose in calm])

    def test_so_does_a_private_one_with_compact_poses(self):
        self.start_cluster()
        self.move_in_mid_flinch(precision=["--precision=0.001"])

    def test_a_rolling_restart_under_load_loses_nothing(self):
        self.start_cluster()
        character, walk = self.mannequin()
        script = self.write("script.jsonl", "".join(eventful(walk, 2)))
        server = ["--server", self.balancer]
        players = [self.player("run", character, "--frames", script, "--realtime", *server)
                   for _ in range(3)]
        loads = [self.player("load", character, "--frames", walk, "--seconds=8", *server,
                             "--connections=4", "--characters=3", *options)
                 for options in (["--precision=0.001", "--send-precision=0.001"],
                                 ["--room=plaza", "--live"])]
        eventually(lambda: self.connections() == 11)
        moves = 0
        for node in list(self.nodes):
            moves += node.stop().count("has been handed over")
            self.start_node(int(node.host.split(".")[-1])).wait_until_ready()
            eventually(lambda: self.connections() == sum(
                count for count, client in zip([1, 1, 1, 4, 4], players + loads)
                if client.process.poll() is None))
        self.assertGreaterEqual(moves, 4)
        calm = self.output("run", character, "--frames", script)
        for player in players:
            self.assertEqual((player.finish(), player.errors), (calm, ""))
        for load in loads:
            report = load.poses()[0]
            self.assertEqual((report["errors"], report["character_frames"]), (0, 4 * 3 * 8 * 60))

    def test_the_only_node_leaves_its_rooms_for_its_next_start(self):
        self.start_redis()
        node = self.start_node(1)
        node.wait_until_ready()
        _, welcome, _ = self.answer(node["tcp"], "")
        node.stop()
        again = self.follow(self.start_node(1)["tcp"], "", field(10, welcome[RESUME_KEY]))[1]
        self.assertEqual(again | {11: 0}, welcome | {11: 0})


class Settings(ClusterCase):
    def test_tls_a_user_and_a_database(self):
        self.certify(f"IP:{self.hub}")
        self.start_redis("--port", 0, "--tls-port", REDIS, "--tls-cert-file", "chain.pem",
                         "--tls-key-file", "leaf.key", "--tls-auth-clients", "no",
                         "--requirepass", "first-secret", "--user", "node", "on", ">s@cret/2",
                         "~sinew:*", "+@all")
        place, trust = f"{self.hub}:{REDIS}", f"--redis-ca-file={self.ca_file}"
        password = f"--redis-password-file={self.write('password', 'first-secret' + chr(10))}"
        good = [self.start_node(1, trust, redis=f"rediss://node:s%40cret%2F2@{place}/3"),
                self.start_node(2, trust, password, redis=f"rediss://{place}/3")]
        good[0].wait_until_ready()
        self.assertIsNone(self.answer(good[0]["tcp"], "arena")[2])
        self.assertIn(REDIRECT, self.answer(good[1]["tcp"], "arena")[1])
        for number, (url, options, words) in enumerate([
                (f"rediss://:wrong-secret@{place}", [trust], "does not take the password"),
                (f"rediss://{place}", [trust], "NOAUTH"),
                (f"rediss://:first-secret@{place}", [], "certificate")], 3):
            node = self.start_node(number, *options, redis=url)
            node.wait_for(words)
            self.assertEqual(get(node["http"], "/readyz")[0], 503)
        for node in self.nodes:
            self.assertNotIn("cret", node.stop())

    def test_the_manifest_advertises_either_kind_of_address(self):
        manifest = (SOURCE / "deploy/kubernetes/sinewd.yaml").read_text()
        advertised = re.search(r'SINEW_ADVERTISE, value: "(.*)"', manifest)[1]
        self.start_redis()
        for machine, host in (f"{self.network}.1",) * 2, ("::1", "[::1]"):
            flags = [f"--advertise={url}"
                     for url in advertised.replace("$(MACHINE)", machine).split(",")]
            node = self.start("tcp", f"--redis={self.redis_url}", "--lease-seconds=0.5", *flags)
            node.wait_for(f"taking rooms, as tcp://{host}:7400 ws://{host}:7401")

    def test_no_two_compose_services_build_one_tag(self):
        text = (SOURCE / "deploy/cluster/compose.yaml").read_text()
        self.assertNotRegex(text.split("x-node:")[1].split("\n\n")[0], r"\n +image:")

    def test_a_bad_setting_is_named_but_no_password(self):
        redis, advertise = "--redis=redis://:secret@127.0.0.1", "--advertise=tcp://127.0.0.1:1"
        for options, words in [([redis], "needs 1 to 4 of --advertise"),
                               ([advertise], "need --redis"),
                               ([redis + ":port", advertise], "--redis: must be redis://"),
                               ([redis + "/x", advertise], "--redis: must be redis://"),
                               (["--redis=redis://secret%@h", advertise], "written as %25"),
                               ([redis, "--advertise=tcp://0.0.0.0:1"], "clients can connect to"),
                               ([redis, advertise, "--grace-seconds=3"], "over --lease-seconds"),
                               ([redis, advertise, "--redis-password-file=f"], "one or the other")]:
            self.fails_to_start(2, words, *options)
        self.fails_to_start(1, "cannot read /no/file", "--redis=redis://127.0.0.1", advertise,
                            "--redis-password-file=/no/file")

    def test_a_client_does_not_follow_a_redirect_out_of_tls(self):
        self.start_redis()
        first = self.start_node(1)
        secure = f"tls://{self.network}.2:17403"
        self.start_node(2, f"--listen={secure}", *self.certify(f"IP:{self.network}.2"))
        first.wait_until_ready()
        self.answer(first["tcp"], "arena")
        done = sinew("watch", "--server", secure, "--room=arena", "--ca-file", self.ca_file)
        self.assert_fails(done, 1, f"redirect to {first['tcp']}: that would leave TLS")


if __name__ == "__main__":
    main()
