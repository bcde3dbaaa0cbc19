"""A real sinewd for each test, and keys and certificates for it."""

import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, TypeVar

from harness import PATIENCE, SINEWD, Case
from peers import Failure, Peer, WebPeer, hello

SECRET = b"0123456789abcdef" * 2
Found = TypeVar("Found")


def eventually(find: Callable[[], Found]) -> Found:
    deadline = time.monotonic() + PATIENCE / 2
    while not (found := find()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.01)
    return found


class Daemon:
    """Listens on a free port for each scheme; "http" and "https" are admin ports."""

    def __init__(self, log: Path, schemes: str, *options: object, **popen: Any) -> None:
        self.log_file = log
        command = [SINEWD, *map(str, options)]
        for scheme in schemes.split():
            flag = "--admin-listen" if scheme.startswith("http") else "--listen"
            command += [flag, f"{scheme}://127.0.0.1:0"]
        with log.open("w") as errors:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                                            **({"stderr": errors} | popen))
        self.urls = {scheme: self.next_url() for scheme in schemes.split()}

    def next_url(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.log()
        return line.split()[-1]

    def __getitem__(self, scheme: str) -> str:
        return self.urls[scheme]

    def log(self) -> str:
        return self.log_file.read_text("utf-8")

    def wait_for(self, words: str, times: int = 1) -> None:
        eventually(lambda: self.log().count(words) >= times)

    def stop(self, number: int = signal.SIGTERM) -> str:
        """Returns the whole log."""
        if self.process.returncode is None:
            self.process.send_signal(number)
            self.process.wait(PATIENCE)
            self.process.communicate()
            assert self.process.returncode == 0, self.log()
        return self.log()


class DaemonCase(Case):
    ca_file: str | None = None

    def start(self, schemes: str, *options: object, **popen: Any) -> Daemon:
        daemon = Daemon(self.folder / f"log-{os.urandom(4).hex()}", schemes, *options, **popen)
        self.addCleanup(daemon.stop)
        return daemon

    def peer(self, url: str) -> Peer:
        if url.startswith("ws"):
            return self.web_peer(url)
        peer = Peer(url, self.ca_file)
        self.addCleanup(peer.close)
        return peer

    def web_peer(self, url: str) -> WebPeer:
        peer = WebPeer(url, self.ca_file)
        self.addCleanup(peer.close)
        return peer

    def turned_away(self, url: str, room: str = "", token: str = "", more: bytes = b"") -> Failure:
        peer = self.peer(url)
        peer.send(hello(room, token, more))
        peer.socket.shutdown(1)
        return peer.last_words()

    def assert_failure(self, failure: Failure, status: str, words: str) -> None:
        self.assertEqual(failure.status, status, failure)
        self.assertIn(words, f"{failure.field}: {failure.message}")

    def fails_to_start(self, status: int, words: str, *options: object, **popen: Any) -> None:
        done = subprocess.run([SINEWD, *map(str, options)], capture_output=True, text=True,
                              timeout=PATIENCE, **popen)
        self.assert_fails(done, status, words)
        self.assertEqual(done.stdout, "")

    def secret_file(self) -> Path:
        return self.write("secret", SECRET.decode() + "\n")

    def openssl(self, command: str) -> None:
        subprocess.run(["openssl", *command.split()], cwd=self.folder, check=True,
                       capture_output=True)

    def key_pair(self, name: str, algorithm: str = "ed25519") -> tuple[Path, Path]:
        self.openssl(f"genpkey -algorithm {algorithm} -out {name}.pem")
        self.openssl(f"pkey -in {name}.pem -pubout -out {name}.pub")
        return self.folder / f"{name}.pem", self.folder / f"{name}.pub"

    def certify(self, names: str = "IP:127.0.0.1,DNS:localhost", serial: int = 1) -> list[object]:
        """Makes a chain through an intermediate to ca_file, and returns sinewd's options for it."""
        def issue(name: str, more: str) -> None:
            self.openssl(f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                         f"-subj /CN={name} -keyout {name}.key -out {name}.crt {more}")
        if not self.ca_file:
            issue("root", "-addext keyUsage=keyCertSign")
            issue("middle", "-CA root.crt -CAkey root.key -addext keyUsage=keyCertSign")
            self.ca_file = str(self.folder / "root.crt")
        issue("leaf", f"-CA middle.crt -CAkey middle.key -set_serial {serial} "
                      f"-addext subjectAltName={names} -addext basicConstraints=CA:FALSE")
        chain = "".join((self.folder / f"{name}.crt").read_text() for name in ("leaf", "middle"))
        return ["--tls-cert-file", self.write("chain.pem", chain),
                "--tls-key-file", self.folder / "leaf.key"]
