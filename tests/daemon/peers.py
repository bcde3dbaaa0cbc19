"""Clients that share no code with the server's own, and can misbehave."""

import base64
import hmac
import json
import os
import socket
import ssl
import struct
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

PATIENCE = 60  # Seconds; only so that a hang ends.
STATUSES = ("ok invalid not_found exists limit no_memory unsupported denied io protocol closed "
            "timeout expired").split()
REFUSAL, WELCOME, GO_AWAY, PONG, DESCRIPTION, SERVER_PING = 5, 16, 17, 18, 20, 26
Fields = dict[int, Any]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def take_varint(data: bytes, at: int) -> tuple[int, int]:
    end = next(i for i in range(at, len(data)) if data[i] < 128) + 1
    return sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end])), end


def fields(data: bytes) -> Fields:
    """The last value of each: an integer, a double or bytes."""
    found: Fields = {}
    at = 0
    while at < len(data):
        key, at = take_varint(data, at)
        if key & 7 == 1:
            found[key >> 3], at = struct.unpack_from("<d", data, at)[0], at + 8
        else:
            found[key >> 3], at = take_varint(data, at)
        if key & 7 == 2:
            found[key >> 3], at = data[at:at + found[key >> 3]], at + found[key >> 3]
    return found


def hello(room: str = "", token: str = "", more: bytes = b"") -> bytes:
    return field(16, field(2, room) + field(12, token) + more)


def ping(sequence: int) -> bytes:
    return field(1, sequence) + field(17, b"")


def describe(sequence: int) -> bytes:
    """A small request with a large reply."""
    return field(1, sequence) + field(18, b"")


def sign(secret: bytes, header: Any = None, **claims: Any) -> str:
    """An HS256 token, by default for an authority of "arena". A claim of None is left out."""
    def encode(data: bytes) -> str:
        return base64.urlsafe_b64encode(data).decode().rstrip("=")
    claims = {"room": "arena", "role": "authority", "exp": time.time() + 600} | claims
    claims = {name: value for name, value in claims.items() if value is not None}
    text = ".".join(encode(json.dumps(part).encode())
                    for part in (header or {"alg": "HS256"}, claims))
    return text + "." + encode(hmac.digest(secret, text.encode(), "sha256"))


def connect(url: str, ca_file: str | None = None) -> socket.socket:
    place = urlsplit(url)
    plain = socket.create_connection((place.hostname, place.port or 0), PATIENCE)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if place.scheme not in ("tls", "wss", "https"):
        return plain
    trust = ssl.create_default_context(cafile=ca_file)
    return trust.wrap_socket(plain, server_hostname=place.hostname)


@dataclass
class Failure:
    status: str
    field: str
    message: str

    @staticmethod
    def read(data: bytes) -> "Failure":
        parts = fields(data)
        return Failure(STATUSES[parts[1]], parts.get(2, b"").decode(), parts[3].decode())


class Peer:
    """Messages with length prefixes."""

    def __init__(self, url: str, ca_file: str | None = None) -> None:
        self.socket = connect(url, ca_file)
        self.input = self.socket.makefile("rb")

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def wrap(self, message: bytes) -> bytes:
        return varint(len(message)) + message

    def send(self, *messages: bytes) -> None:
        self.socket.sendall(b"".join(map(self.wrap, messages)))

    def receive(self) -> Fields:
        prefix = self.input.read(1)
        while prefix and prefix[-1] > 127:
            prefix += self.input.read(1)
        if not prefix:
            raise EOFError
        return fields(self.input.read(take_varint(prefix, 0)[0]))

    def join(self, room: str = "", token: str = "", more: bytes = b"") -> Fields:
        self.send(hello(room, token, more))
        answer = self.receive()
        assert WELCOME in answer, Failure.read(fields(answer[GO_AWAY])[1])
        return fields(answer[WELCOME])

    def last_words(self) -> Failure:
        while GO_AWAY not in (message := self.receive()):
            pass
        return Failure.read(fields(message[GO_AWAY])[1])


def upgrade(url: str, **changes: str) -> bytes:
    """A request for a WebSocket. An empty value leaves its field out."""
    lines = {"Host": urlsplit(url).netloc, "Connection": "keep-alive, Upgrade",
             "Upgrade": "websocket", "Sec_WebSocket_Version": "13",
             "Sec_WebSocket_Key": base64.b64encode(os.urandom(16)).decode()} | changes
    text = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in lines.items()
                   if value)
    return f"GET /any/path HTTP/1.1\r\n{text}\r\n".encode()


def frame(first: int, payload: bytes = b"", masked: bool = True) -> bytes:
    """first has the FIN bit and the opcode. The mask is all zeros."""
    size, bit = len(payload), 128 * masked
    length = (bytes([bit | size]) if size < 126 else
              struct.pack(">BH", bit | 126, size) if size < 65536 else
              struct.pack(">BQ", bit | 127, size))
    return bytes([first]) + length + bytes(4 * masked) + payload


class WebPeer(Peer):
    def __init__(self, url: str, ca_file: str | None = None) -> None:
        super().__init__(url, ca_file)
        self.socket.sendall(upgrade(url))
        status = self.input.readline()
        assert b" 101 " in status, status
        while self.input.readline().strip():
            pass

    def wrap(self, message: bytes) -> bytes:
        return frame(0x82, message)

    def next_frame(self) -> tuple[int, bytes]:
        head = self.input.read(2)
        if not head:
            raise EOFError
        size = head[1] if head[1] < 126 else int.from_bytes(self.input.read(2 + 6 * (head[1] & 1)))
        return head[0] & 15, self.input.read(size)

    def skip_to(self, opcode: int) -> bytes:
        while (found := self.next_frame())[0] != opcode:
            pass
        return found[1]

    def receive(self) -> Fields:
        return fields(self.skip_to(2))

    def close_code(self) -> int:
        return int.from_bytes(self.skip_to(8)[:2])


def ask(url: str, request: bytes, ca_file: str | None = None) -> tuple[int, str]:
    """The status of the response, and all of its text."""
    with connect(url, ca_file) as link, link.makefile("rb") as response:
        link.sendall(request)
        line = response.readline().decode()
        status = int(line.split()[1])
        return status, line + ("" if status == 101 else response.read().decode())


def get(url: str, path: str, ca_file: str | None = None) -> tuple[int, str]:
    """The status and the body."""
    status, text = ask(url, f"GET {path} HTTP/1.1\r\nHost: any\r\n\r\n".encode(), ca_file)
    return status, text.split("\r\n\r\n", 1)[1]


def metrics(url: str) -> dict[str, float]:
    lines = (line.rsplit(" ", 1) for line in get(url, "/metrics")[1].splitlines() if line[0] != "#")
    return {name: float(value) for name, value in lines}
