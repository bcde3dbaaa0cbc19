"""Clips and meshes, which Redis has once for all rooms and saves."""

import json
import signal
import time

from clusters import ClusterCase
from daemons import eventually
from harness import SOURCE, main

STRIP = {"vertices": [[i // 2, 0, i % 2] for i in range(4000)],
         "triangles": [[i, i + 1, i + 2] for i in range(3998)]}
CHARACTER = json.loads((SOURCE / "tests/cli/samples/clip-1.json").read_text()) | {
    "level": [{"name": "lift", "mesh": STRIP}]}
BULKS = 2
RAISE = {"place": {"piece": "lift", "translation": [0, 1, 0]}}
SHOT = {"origin": [7.5, 5, 0.2], "direction": [0, -1, 0]}


def line(tick, *events):
    return json.dumps({"tick": tick, "events": events}) + "\n"


class Bulks(ClusterCase):
    def keys(self, pattern="sinew:bulk:*"):
        return self.ask_redis("KEYS", pattern).split()

    def start(self, *options):
        self.start_redis()
        for node in [self.start_node(number, *options) for number in (1, 2)]:
            node.wait_until_ready()

    def join(self, room, node):
        player = self.player("run", self.character(CHARACTER), "--frames=-", "--room", room,
                             "--server", node["tcp"])
        player.play([line(0)])
        eventually(lambda: self.keys(f"sinew:bulks:named:{room}"))
        return player

    def test_they_outlast_their_first_lifetime_and_go_with_their_last_room(self):
        self.start("--keep-seconds=0")
        first, second = self.join("first", self.nodes[0]), self.join("second", self.nodes[1])
        eventually(lambda: len(self.keys()) == BULKS)
        for key in self.keys():
            self.ask_redis("PEXPIRE", key.decode(), 3000)
        first.finish()
        eventually(lambda: not self.keys("sinew:*:named:first"))
        time.sleep(3)
        self.assertEqual(len(self.keys()), BULKS)
        second.finish()
        eventually(lambda: not self.keys("sinew:bulk*") and not self.keys("sinew:users:*"))

    def test_a_room_is_handed_over_with_them(self):
        self.start()
        lines = [line(0), line(20, RAISE), line(30, {"shot": SHOT}, {"shot": SHOT | {"time": 0.1}})]
        player = self.join("arena", self.nodes[0])
        player.play(lines[1:2])
        self.nodes[0].process.send_signal(signal.SIGINT)
        eventually(lambda: self.nodes[1].metric("rooms"))
        player.play(lines[2:])
        self.assertEqual(player.finish(), self.output("run", self.character(CHARACTER),
                                                      "--frames=-", input="".join(lines)))

    def test_a_save_names_them_and_a_failover_finds_them(self):
        self.start_cluster()
        player = self.player("run", self.character(CHARACTER), "--frames=-", "--room=arena",
                             "--server", self.balancer)
        player.play([line(0)])
        eventually(lambda: len(self.keys()) == BULKS)
        self.ask_redis("CONFIG", "RESETSTAT")
        player.play([line(1, RAISE)])
        time.sleep(1)
        received = self.ask_redis("INFO", "stats").split(b"total_net_input_bytes:")[1].split()[0]
        self.assertLess(int(received), 12 * len(STRIP["triangles"]))
        self.owner().kill()
        player.play([line(2, {"shot": SHOT})])
        self.assertEqual(player.poses()[-1]["hits"][0]["distance"], 4)

    def test_they_are_sent_again_to_a_redis_that_has_lost_them(self):
        self.start()
        self.join("arena", self.nodes[0])
        self.kill_redis()
        self.start_redis()
        eventually(lambda: len(self.keys()) == BULKS)


if __name__ == "__main__":
    main()
