"""Clips and meshes, which Redis has once for all rooms and saves."""

import json
import signal
import time

from clusters import ClusterCase
from daemons import eventually
from harness import SOURCE, main

CHARACTER = json.loads((SOURCE / "tests/cli/samples/clip-1.json").read_text())
BULKS = 1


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
        lines = [line(tick) for tick in range(8)]
        player = self.join("arena", self.nodes[0])
        player.play(lines[1:4])
        self.nodes[0].process.send_signal(signal.SIGINT)
        eventually(lambda: self.nodes[1].metric("rooms"))
        player.play(lines[4:])
        self.assertEqual(player.finish(), self.output("run", self.character(CHARACTER),
                                                      "--frames=-", input="".join(lines)))


if __name__ == "__main__":
    main()
