"""Datagrams over real sockets. The rules themselves are tested through memory."""

import os
import select
import signal
import socket
import threading

from clusters import TCP, ClusterCase
from daemons import eventually
from harness import main, sinew
from peers import WELCOME, field, fields, hello, metrics

ASKS_FOR_DATAGRAMS, OFFER = field(20, 1), 20
ID, HOST, PORT = 1, 3, 4


def udp_socket(host="127.0.0.1"):
    made = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((host, 0))
    return made


def port_of(url):
    return int(url.rsplit(":", 1)[1])


class Nat:
    """Forwards one client's datagrams. It takes answers only from the address that it wrote to."""

    def __init__(self):
        self.inside, self.outside = udp_socket(), None
        self.url = f"udp://127.0.0.1:{self.inside.getsockname()[1]}"
        self.is_open, self.is_blocked, self.must_move = True, False, True
        self.bytes_down, self.last_up = 0, b""
        self.thread = threading.Thread(target=self.forward)

    def start(self, server):
        self.server = server
        self.thread.start()

    def forward(self):
        client = None
        while self.is_open:
            if self.must_move:
                old, self.outside = self.outside, udp_socket()
                self.outside.connect(self.server)
                if old:
                    old.close()
                self.must_move = False
            for ready in select.select([self.inside, self.outside], [], [], 0.02)[0]:
                data, sender = ready.recvfrom(2048)
                if ready is self.inside and not self.is_blocked:
                    client, self.last_up = sender, data
                    self.outside.send(data)
                elif not self.is_blocked:
                    self.bytes_down += len(data)
                    self.inside.sendto(data, client)

    def close(self):
        self.is_open = False
        self.thread.join()
        self.inside.close()
        self.outside.close()


class StreamRelay:
    """Forwards connections, and can drop those that it has without a word, as a NAT does."""

    def __init__(self, port):
        self.listener, self.port = socket.create_server(("127.0.0.1", 0)), port
        self.url = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.is_open, self.partners, self.sockets = True, {}, []
        self.thread = threading.Thread(target=self.forward)
        self.thread.start()

    def forward(self):
        while self.is_open:
            partners = self.partners
            for ready in select.select([self.listener, *partners], [], [], 0.02)[0]:
                if ready is self.listener:
                    near = ready.accept()[0]
                    far = socket.create_connection(("127.0.0.1", self.port))
                    self.partners = self.partners | {near: far, far: near}
                    self.sockets += near, far
                    continue
                try:
                    partners[ready].sendall(data := ready.recv(65536))
                except OSError:
                    data = b""
                if not data:
                    del partners[ready]

    def close(self):
        self.is_open = False
        self.thread.join()
        for each in self.listener, *self.sockets:
            each.close()


class Datagrams(ClusterCase):
    def stream(self, url, room, *options):
        character, walk = self.mannequin()
        return self.player("run", character, "--frames", walk, "--loop", "--live", "--server", url,
                           "--room", room, *options)

    def watch(self, url, room, *options):
        return self.player("watch", "--server", url, "--room", room, "--precision=0.001",
                           "--datagrams", *options)

    def wait_for_more(self, count, more):
        before = count()
        eventually(lambda: count() >= before + more)

    def offer_at(self, url):
        peer = self.peer(url)
        peer.send(hello(more=ASKS_FOR_DATAGRAMS))
        welcome = fields(peer.receive()[WELCOME])
        return fields(welcome[OFFER]) if OFFER in welcome else None

    def test_each_thread_gets_its_own_rooms_frames_and_they_give_the_same_bits(self):
        daemon = self.start("tls tcp udp http", "--threads=3", *self.certify())
        character, walk = self.mannequin()
        lines = walk.read_text().splitlines(keepends=True)[:60]
        offline = self.output("run", character, "--frames=-", input="".join(lines))
        players = [self.player("run", character, "--frames=-", "--server", daemon["tls"],
                               "--ca-file", self.ca_file, "--datagrams") for _ in range(3)]
        eventually(lambda: metrics(daemon["http"])["sinew_datagram_connections"] == 3)
        for player in players:
            player.play(lines)
        self.assertEqual([player.finish() for player in players], [offline] * 3)
        self.assertGreater(metrics(daemon["http"])["sinew_datagram_requests_total"], 0)
        threads = {self.offer_at(daemon["tcp"])[ID][0] for _ in range(3)}
        self.assertGreater(len(threads), 1)

    def test_a_run_that_does_not_wait_for_its_poses_prints_them_all(self):
        daemon = self.start("tcp udp")
        character, walk = self.mannequin()
        lines = walk.read_text().splitlines(keepends=True)[:20]
        frames = self.write("short.jsonl", "".join(lines))
        paced = "--realtime", "--datagrams", "--server", daemon["tcp"]
        offline = self.output("run", character, "--frames", frames)
        self.assertEqual(self.output("run", character, "--frames", frames, *paced), offline)
        self.write("short.jsonl", "".join(lines[:10] + lines[5:]))
        done = sinew("run", character, "--frames", frames, *paced)
        self.assertEqual((done.returncode, done.stdout.splitlines()),
                         (1, offline.splitlines()[:10]))
        self.assertEqual(done.stderr, sinew("run", character, "--frames", frames).stderr)

    def test_poses_go_on_through_a_nat_that_moves_and_blocks(self):
        nat = Nat()
        secret = self.secret_file()
        daemon = self.start("tcp http", "--listen=udp://0.0.0.0:0", f"--advertise={nat.url}",
                            "--secret-file", secret)
        # That one was announced first. The system would answer from 127.0.0.1.
        udp, tcp, http = daemon["tcp"], daemon["http"], daemon.next_url()
        server = "127.0.0.2", port_of(udp)
        nat.start(server)
        self.addCleanup(nat.close)
        token = "--token=" + self.output("token", "--secret-file", secret, "--room=a",
                                         "--role=authority").strip()
        self.stream(tcp, "a", token)
        watcher = self.watch(tcp, "a", token)
        self.wait_for_more(lambda: nat.bytes_down, 3000)

        nat.must_move = True
        eventually(lambda: not nat.must_move)
        self.wait_for_more(lambda: nat.bytes_down, 3000)

        nat.is_blocked = True
        eventually(lambda: metrics(http)["sinew_datagram_connections"] == 0)
        self.wait_for_more(watcher.count, 10)

        with udp_socket() as stranger:
            real, before = nat.last_up, metrics(http)["sinew_ignored_datagrams_total"]
            forged = real[:13] + b"\xff" + real[14:]
            junk = [b"", os.urandom(100), real, real[:-1], forged, forged + bytes(3000)]
            for data in junk:
                stranger.sendto(data, server)
            eventually(lambda: metrics(http)["sinew_ignored_datagrams_total"] == before + len(junk))
            self.assertEqual(select.select([stranger], [], [], 0)[0], [])

        nat.is_blocked = False
        eventually(lambda: metrics(http)["sinew_datagram_connections"] == 1)
        self.wait_for_more(lambda: nat.bytes_down, 3000)

    def test_a_new_address_that_cuts_the_stream_brings_a_resume_soon(self):
        nat = Nat()
        # By the stream's silence alone, the client would wait for half of the grace time.
        daemon = self.start("tcp udp", f"--advertise={nat.url}", "--grace-seconds=600")
        nat.start(("127.0.0.1", port_of(daemon["udp"])))
        self.addCleanup(nat.close)
        relay = StreamRelay(port_of(daemon["tcp"]))
        self.addCleanup(relay.close)
        self.stream(daemon["tcp"], "a")
        watcher = self.watch(relay.url, "a")
        self.wait_for_more(lambda: nat.bytes_down, 3000)
        relay.partners, nat.must_move = {}, True
        self.wait_for_more(watcher.count, 30)
        eventually(lambda: relay.partners)
        self.wait_for_more(lambda: nat.bytes_down, 3000)

    def test_over_ipv6_beside_a_unix_socket(self):
        try:
            udp_socket("::1").close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        url = f"unix://{self.folder}/socket"
        daemon = self.start("http", "--listen", url, "--listen=udp://[::1]:0")
        daemon.next_url()
        http = daemon.next_url()
        self.stream(url, "a", "--datagrams")
        self.wait_for_more(lambda: metrics(http)["sinew_datagram_requests_total"], 10)

    def test_they_bypass_the_balancer_and_follow_a_room_that_moves(self):
        self.start_cluster()
        self.stream(self.balancer, "a", "--datagrams")
        watcher = self.watch(self.balancer, "a")
        for number in signal.SIGINT, signal.SIGKILL, None:
            owner = self.owner()
            eventually(lambda: owner.metric("datagram_connections") == 2)
            self.wait_for_more(lambda: owner.metric("datagram_requests_total"), 10)
            self.wait_for_more(watcher.count, 10)
            if number == signal.SIGINT:
                owner.stop(number)
            elif number:
                owner.kill()
        offer = self.offer_at(owner["tcp"])
        self.assertEqual((offer[HOST].decode(), offer[PORT]), (owner.host, TCP))

    def test_a_server_without_a_port_offers_none_and_the_user_is_told(self):
        daemon = self.start("tcp")
        self.assertIsNone(self.offer_at(daemon["tcp"]))
        character, walk = self.mannequin()
        done = sinew("run", character, "--frames", walk, "--server", daemon["tcp"], "--datagrams")
        self.assertEqual(done.returncode, 0)
        self.assertIn("--listen udp://", done.stderr)

    def test_wrong_addresses(self):
        daemon = self.start("tcp udp", "--threads=2")
        stream = "--listen=tcp://127.0.0.1:0"
        self.fails_to_start(1, "address already in use", stream, "--listen", daemon["udp"],
                            "--threads=2")
        self.fails_to_start(2, "beside a stream", "--listen=udp://127.0.0.1:0")
        self.fails_to_start(2, "needs --listen udp://", "--advertise=udp://127.0.0.1:7400")
        self.assert_fails(sinew("status", daemon["udp"]), 1, "beside a stream")


if __name__ == "__main__":
    main()
