"""The routes and the metrics of a running sinewd."""

import re
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Iterator

from promise import Facts

PATIENCE = 30  # Seconds; only so that a hang ends.
ROUTES = "/", "/assets/model.glb", "/healthz", "/metrics", "/readyz", "/viewer.json"
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
           "Sec-WebSocket-Key": "A" * 22 + "=="}
# Their values come from the machine, the release or the choice of buckets.
OPEN_LABELS = re.compile(r'\b(worker|version|le)="[^"]*"')


@contextmanager
def serving(sinewd: Path, *options: str) -> Iterator[str]:
    """Gives the host and port."""
    command = [str(sinewd), "--listen", "ws://127.0.0.1:0", "--log-level", "error", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            address = server.stdout.readline().partition("ws://")[2].strip()
            if not address:
                raise RuntimeError(f"this did not start: {' '.join(command)}")
            yield address
        finally:
            server.terminate()


def of_routes(address: str) -> Facts:
    facts: Facts = {}
    pages = [(method, path, False) for method in ("GET", "HEAD") for path in ROUTES]
    for method, path, upgrades in [*pages, ("GET", "/", True)]:
        with closing(HTTPConnection(address, timeout=PATIENCE)) as connection:
            connection.request(method, path, headers=UPGRADE if upgrades else {})
            answer = connection.getresponse()
        name = f"{method} {path}" + (" to WebSocket" if upgrades else "")
        facts[name] = {"status": answer.status, "type": answer.headers["Content-Type"]}
    return facts


def of_metrics(page: str) -> Facts:
    facts: Facts = {name: {"type": kind} for name, kind in re.findall(r"# TYPE (\S+) (\S+)", page)}
    for series in re.findall(r"^(\w+\S*) ", page, re.MULTILINE):
        facts.setdefault(OPEN_LABELS.sub(r"\1", series).replace('"', ""), {})
    return facts


def of_server(sinewd: Path) -> Facts:
    with tempfile.TemporaryDirectory() as folder:
        for name in "index.html", "model.glb":
            Path(folder, name).touch()
        with serving(sinewd, "--viewer", folder, "--assets", folder) as address:
            facts = of_routes(address)

    # A node shows the cluster's metrics even while its Redis says nothing.
    with (socket.create_server(("127.0.0.1", 0)) as redis,
          serving(sinewd, "--redis", f"redis://127.0.0.1:{redis.getsockname()[1]}",
                  "--advertise", "ws://127.0.0.1:7401", "--stop-seconds", "0.1") as address,
          closing(HTTPConnection(address, timeout=PATIENCE)) as connection):
        connection.request("GET", "/metrics")
        return facts | of_metrics(connection.getresponse().read().decode())
