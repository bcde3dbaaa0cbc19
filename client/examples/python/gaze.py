"""A figure turns on the spot, and keeps its eyes on one point. This speaks the protocol itself, and
needs only the protobuf package. With PROTO for the folder that holds sinew/v1:

    protoc -I PROTO --python_out=. PROTO/sinew/v1/*.proto
    python3 gaze.py 127.0.0.1 7400
"""

import math
import socket
import sys

from sinew.v1.command_pb2 import Command
from sinew.v1.session_pb2 import ClientMessage, Hello, ServerMessage
from sinew.v1.value_pb2 import Empty, Numbers, Setting, Value

HIPS, HEAD = 0, 1
FLOATS_A_BONE = 10  # tx ty tz  rx ry rz rw  sx sy sz


class Connection:
    def __init__(self, host: str, port: int) -> None:
        self.socket = socket.create_connection((host, port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.sequence = 0
        self.send(ClientMessage(hello=Hello(tick_rate=60)))

    def send(self, message: ClientMessage) -> None:
        """Each message follows its length, as a varint."""
        body = message.SerializeToString()
        length, prefix = len(body), bytearray()
        while length >= 0x80:
            prefix.append(length & 0x7F | 0x80)
            length >>= 7
        prefix.append(length)
        self.socket.sendall(prefix + body)

    def read(self, count: int) -> bytes:
        data = self.input.read(count)
        if len(data) < count:
            raise ConnectionError("the server closed the connection")
        return data

    def receive(self) -> ServerMessage:
        length, shift, byte = 0, 0, 0x80
        while byte & 0x80:
            byte = self.read(1)[0]
            length |= (byte & 0x7F) << shift
            shift += 7
        message = ServerMessage()
        message.ParseFromString(self.read(length))
        return message

    def call(self, command: Command) -> ServerMessage:
        """Waits for the reply, past the welcome and any other message without a sequence."""
        self.sequence += 1
        self.send(ClientMessage(sequence=self.sequence, command=command))
        reply = ServerMessage()
        while True:
            message = self.receive()
            if message.HasField("go_away"):
                raise ConnectionError(message.go_away.reason.message)
            if message.HasField("refusal"):
                raise ValueError(f"{message.refusal.field}: {message.refusal.message}")
            if message.sequence == self.sequence:
                reply.MergeFrom(message)
                if not message.more:
                    return reply

    def close(self) -> None:
        self.send(ClientMessage(goodbye=Empty()))
        self.input.close()
        self.socket.close()


def spawn_hero(server: Connection) -> int:
    command = Command()
    command.put_rig.name = "stick"
    command.put_rig.bones.add(name="Hips", translation=[0, 1, 0])
    command.put_rig.bones.add(name="Head", parent=HIPS, translation=[0, 0.5, 0])
    server.call(command)

    command = Command()
    command.put_profile.name = "hero"
    command.put_profile.rig = "stick"
    command.put_profile.stack.add(type="look_at", settings=[
        Setting(path="bone", value=Value(text="Head")),
        Setting(path="target", value=Value(vector=Numbers(parts=[2, 1.5, 2]))),
    ])
    server.call(command)

    command = Command()
    command.spawn.profile = "hero"
    return server.call(command).spawned


def main(host: str, port: int) -> None:
    server = Connection(host, port)
    hero = spawn_hero(server)
    for tick in range(61):
        half = math.radians(tick) / 2  # The game's own animation: a degree a tick.
        command = Command()
        frame = command.step.frames.add(character=hero, tick=tick)
        frame.rotations.bones.append(HIPS)
        frame.rotations.values.extend([0, math.sin(half), 0, math.cos(half)])

        pose = server.call(command).results.poses[0]
        _, y, _, w = pose.transforms.values[HEAD * FLOATS_A_BONE:][3:7]
        print(f"tick {tick}: the head is turned {math.degrees(2 * math.atan(y / w)):.1f} degrees")
    server.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: gaze.py HOST PORT")
    try:
        main(sys.argv[1], int(sys.argv[2]))
    except (OSError, ValueError) as error:
        sys.exit(str(error))
