"""The viewer's files and the assets, over HTTP."""

import hashlib
import http.client
import json
import os
import resource
import socket
import ssl
from pathlib import Path

from daemons import Daemon, DaemonCase, eventually
from harness import PATIENCE, main, needs_linux

Response = http.client.HTTPResponse


class Files(DaemonCase):
    def setUp(self) -> None:
        super().setUp()
        for name in "viewer", "assets", "assets/more":
            (self.folder / name).mkdir()
        self.write("viewer/index.html", "<p>the viewer")
        self.write("assets/more/my hero.vrm", "a model")
        self.write("private", "SESAME")

    def host(self, *options: object, scheme: str = "ws", descriptors: int = 1024) -> Daemon:
        return self.start(
            scheme, "--viewer", self.folder / "viewer", "--assets", self.folder / "assets",
            "--threads", 1, *options,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors,) * 2))

    def fetch(self, server: Daemon, path: str, method: str = "GET", **fields: str) -> Response:
        url, = server.urls.values()
        link = socket.create_connection(("127.0.0.1", int(url.rsplit(":", 1)[1])), PATIENCE)
        if url.startswith("wss"):
            context = ssl.create_default_context(cafile=self.ca_file)
            link = context.wrap_socket(link, server_hostname="localhost")
        self.addCleanup(link.close)
        lines = [f"{name.replace('_', '-')}: {value}\r\n"
                 for name, value in ({"Host": "localhost"} | fields).items()]
        link.sendall(f"{method} {path} HTTP/1.1\r\n{''.join(lines)}\r\n".encode())
        response = Response(link, method=method)
        self.addCleanup(response.close)
        response.begin()
        return response

    def large_file(self) -> Path:
        path = self.folder / "assets/large.glb"
        with path.open("wb") as file:
            file.write(os.urandom(1 << 20))
            file.truncate(96 << 20)
        return path

    def test_the_viewer_comes_with_a_strict_policy(self) -> None:
        server = self.host("--asset-origin", "https://models.example:8443")
        page = self.fetch(server, "/?room=a")
        self.assertEqual((page.read(), page.headers.get_content_type()),
                         (b"<p>the viewer", "text/html"))
        policy = dict(part.split(" ", 1)
                      for part in page.headers["Content-Security-Policy"].split("; "))
        self.assertEqual((policy["default-src"], policy["script-src"]),
                         ("'none'", "'self' 'wasm-unsafe-eval'"))
        self.assertEqual(policy["connect-src"], "'self' blob: data: https://models.example:8443")
        self.assertEqual(json.load(self.fetch(server, "/viewer.json")),
                         {"asset_origins": ["https://models.example:8443"]})

    def test_without_a_viewer_it_says_how_to_get_one(self) -> None:
        (self.folder / "viewer/index.html").unlink()
        self.assertIn(b"./dev viewer", self.fetch(self.host(), "/").read())

    def test_an_asset_is_data_and_is_not_sent_twice(self) -> None:
        server, path = self.host(), "/assets/more/my%20hero.vrm"
        first = self.fetch(server, path)
        self.assertEqual(first.read(), b"a model")
        self.assertEqual(self.fetch(server, path, "HEAD").headers["Content-Length"], "7")
        self.assertEqual(self.fetch(server, path, If_None_Match=first.headers["ETag"]).status, 304)
        self.write("assets/more/my hero.vrm", "another model")
        self.assertEqual(self.fetch(server, path, If_None_Match=first.headers["ETag"]).status, 200)
        self.write("assets/page.html", "<script></script>")
        self.assertEqual(self.fetch(server, "/assets/page.html").headers["Content-Type"],
                         "application/octet-stream")

    def test_no_path_leaves_either_folder(self) -> None:
        for name in "viewer", "assets":
            (self.folder / name / "link").symlink_to(self.folder / "private")
            (self.folder / name / "up").symlink_to(self.folder)
            self.write(f"{name}/.hidden", "SESAME")
            os.mkfifo(self.folder / name / "pipe")
        server = self.host()
        for path in ["../private", "%2e%2e/private", "..%2fprivate", "more/../../private",
                     "..%5cprivate", "%252e%252e/private", "link", "up/private", ".hidden",
                     str(self.folder / "private"), "%2f" + str(self.folder / "private"), "pipe",
                     "more", "more/", "index.html%00", "index.html%0", "index.html/", "a" * 2000]:
            for start in "/", "/assets/":
                with self.subTest(start + path[:40]):
                    response = self.fetch(server, start + path)
                    self.assertEqual(response.status, 404)
                    self.assertNotIn(b"SESAME", response.read())

    def test_assets_go_only_to_allowed_pages(self) -> None:
        server = self.host("--allow-origin", "https://game.example")
        path, field = "/assets/more/my%20hero.vrm", "Access-Control-Allow-Origin"
        self.assertEqual(self.fetch(server, path, Origin="https://game.example").headers[field],
                         "https://game.example")
        self.assertIsNone(self.fetch(server, path, Origin="https://other.example").headers[field])
        self.assertEqual(self.fetch(server, path, Host="other.example").status, 403)
        self.assertEqual(self.fetch(server, path, Host="game.example").status, 200)
        self.assertIn(b"--assets", self.fetch(self.start("ws"), path).read())

    @needs_linux("/proc")
    def test_a_large_asset_is_streamed_and_outlasts_silent_guests(self) -> None:
        wanted = hashlib.sha256(self.large_file().read_bytes()).digest()
        for scheme, options in ("ws", []), ("wss", self.certify()):
            server = self.host("--hello-seconds", 1, *options, scheme=scheme, descriptors=100)
            status = Path(f"/proc/{server.process.pid}/status")

            def resident_bytes() -> int:
                return 1024 * int(status.read_text().split("VmRSS:")[1].split()[0])

            self.fetch(server, "/").read()
            before, download = resident_bytes(), self.fetch(server, "/assets/large.glb")
            for stranger in [self.peer(server[scheme].replace(scheme, "tcp")) for _ in range(12)]:
                while stranger.socket.recv(4096):
                    pass
            self.assertEqual(self.fetch(server, "/healthz").status, 200)
            self.assertLess(resident_bytes() - before, 32 << 20)
            self.assertEqual(hashlib.sha256(download.read()).digest(), wanted)

    def test_downloads_are_capped_and_a_stalled_one_gives_up_its_place(self) -> None:
        self.large_file()
        server = self.host("--idle-seconds", 2, descriptors=100)
        stalled = [self.fetch(server, "/assets/large.glb") for _ in range(9)]
        self.assertEqual({response.status for response in stalled}, {200, 503})
        eventually(lambda: self.fetch(server, "/").status == 200)
        self.assertRaises((http.client.IncompleteRead, ConnectionError), stalled[0].read)

    def test_it_stops_in_the_middle_of_a_download(self) -> None:
        self.large_file()
        server = self.host()
        download = self.fetch(server, "/assets/large.glb")
        server.stop()
        self.assertRaises((http.client.IncompleteRead, ConnectionError), download.read)

    def test_bad_settings_are_named(self) -> None:
        self.fails_to_start(2, "--assets", "--assets", self.folder / "private")
        self.fails_to_start(2, "--viewer", "--viewer", self.folder / "absent")
        for origin in "models.example", "https://a.example/", "https://a;script-src *":
            self.fails_to_start(2, "--asset-origin", "--asset-origin", origin)


if __name__ == "__main__":
    main()
