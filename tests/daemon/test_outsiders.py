"""Other people's clients: jose, ws, openssl s_client and Prometheus. ./dev fetches them."""

import json
import os
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from daemons import DaemonCase, eventually
from harness import PATIENCE, SOURCE, main
from peers import GO_AWAY, PONG, WELCOME, field, fields, get, hello, ping, varint

SCRIPTS = Path(__file__).parent / "outside"
TOOLS = os.pathsep.join([str(SOURCE / "build-checks/unpacked/usr/bin"), os.environ["PATH"]])


class Outsiders(DaemonCase):
    def node(self, script: str, *arguments: object) -> str:
        if not (SCRIPTS / "node_modules").is_dir():
            self.fail("needs npm ci in tests/daemon/outside; ./dev unit runs it")
        return subprocess.run(["node", SCRIPTS / script, *map(str, arguments)], check=True,
                              text=True, stdout=subprocess.PIPE, timeout=PATIENCE).stdout.strip()

    def test_jose_and_sinew_read_each_others_tokens(self) -> None:
        secret = self.secret_file()
        keys = {"HS256": (secret, secret), "EdDSA": self.key_pair("ed"),
                "ES256": self.key_pair("ec", "ec -pkeyopt ec_paramgen_curve:P-256"),
                "RS256": self.key_pair("rsa", "rsa")}
        publics = self.write("all", "".join(path.read_text() for path in self.folder.glob("*.pub")))
        url = self.start("tcp", "--secret-file", secret, "--public-key-file", publics)["tcp"]
        claims = {"room": "Zoë", "role": "player", "characters": [7, 4000000000]}
        for algorithm, (private, public) in keys.items():
            token = self.node("token.mjs", "mint", algorithm, private, json.dumps(claims))
            welcome = self.peer(url).join("", token)
            self.assertEqual((welcome[3].decode(), welcome[5]), ("Zoë", 2))

            flag = "--secret-file" if private == secret else "--private-key-file"
            ours = self.output("token", flag, private, "--room", "Zoë", "--role", "player",
                               "--character", 7, "--character", 4000000000).strip()
            read = json.loads(self.node("token.mjs", "verify", algorithm, public, ours))
            self.assertEqual(read, claims | {"exp": read["exp"], "jti": read["jti"]})
        stranger = self.node("token.mjs", "mint", "EdDSA", self.key_pair("other")[0], "{}")
        self.assert_failure(self.turned_away(url, "", stranger), "denied", "matches none")

    def test_ws_may_fragment_and_ping(self) -> None:
        server = self.start("ws wss", "--idle-seconds", 1, *self.certify())
        sent = [hello("arena"), ping(1)]
        for url in server.urls.values():
            seen = json.loads(self.node("socket.mjs", url, self.ca_file, *(m.hex() for m in sent)))
            welcome, pong = (fields(bytes.fromhex(message)) for message in seen["messages"])
            self.assertTrue(WELCOME in welcome and PONG in pong)
            self.assertEqual(seen["pongs"], [str(i) for m in sent for i in range(len(m))])
            self.assertEqual(seen["code"], 4321)

    def test_s_client_gets_a_welcome_and_a_page_but_no_old_tls(self) -> None:
        server = self.start("tls wss", *self.certify())

        def converse(scheme: str, said: bytes, *options: str) -> Any:
            return subprocess.run(
                ["openssl", "s_client", "-quiet", "-verify_return_error", "-verify_ip", "127.0.0.1",
                 "-CAfile", str(self.ca_file), "-connect", server[scheme].split("//")[1], *options],
                input=said, capture_output=True, timeout=PATIENCE)

        greeting = b"".join(varint(len(m)) + m for m in (hello("arena"), field(29, b"")))
        for version in "-tls1_2", "-tls1_3":
            done = converse("tls", greeting, version)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertRegex(done.stdout, b"(?s)arena.*" + varint(GO_AWAY << 3 | 2) + b".*goodbye$")
        self.assertIn(b"HTTP/1.1 200", converse("wss", b"GET /readyz HTTP/1.0\r\n\r\n").stdout)
        old = converse("tls", greeting, "-tls1_1", "-cipher", "DEFAULT:@SECLEVEL=0")
        self.assertIn(b"alert protocol version", old.stderr)

    def test_prometheus_scrapes_it_and_answers_the_dashboards_queries(self) -> None:
        prometheus, promtool = (shutil.which(p, path=TOOLS) for p in ("prometheus", "promtool"))
        if not prometheus or not promtool:
            self.fail("needs Prometheus; ./dev unit unpacks it")
        server = self.start("tcp http")
        subprocess.run([promtool, "check", "metrics"], input=get(server["http"], "/metrics")[1],
                       text=True, check=True)
        settings = (SOURCE / "deploy/compose/prometheus.yaml").read_text("utf-8")
        settings = settings.replace("sinewd:7402", server["http"][7:]).replace("5s", "200ms")
        log = self.folder / "prometheus.log"
        scraper = self.enterContext(subprocess.Popen(
            [prometheus, f"--config.file={self.write('prometheus.yaml', settings)}",
             "--web.listen-address=127.0.0.1:0", f"--storage.tsdb.path={self.folder / 'data'}"],
            stderr=self.enterContext(log.open("w"))))
        self.addCleanup(scraper.terminate)
        eventually(lambda: "Server is ready" in log.read_text())
        address = re.findall(r'msg="Listening on" address=(\S+)', log.read_text())[0]

        def query(text: str) -> Any:
            url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": text})
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return json.load(opener.open(url))["data"]["result"]

        eventually(lambda: query("up == 1"))
        self.output("demo", "--server", server["tcp"])
        self.turned_away(server["tcp"], "\n")
        eventually(lambda: query("sinew_frames_total == 240"))
        dashboard = json.loads((SOURCE / "deploy/compose/grafana/dashboard.json").read_bytes())
        for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
            eventually(lambda: query(target["expr"].replace("$__rate_interval", "5m")))


if __name__ == "__main__":
    main()
