"""docs/compact.md is enough to read and write the test vectors."""

import json
import struct
import unittest
from pathlib import Path
from typing import Any

from compact_from_page import Decoder, Encoder, Pose, Refused, Settings, Table, f32

HERE = Path(__file__).parent
VECTORS = json.loads((HERE / "../samples/compact-1.json").read_text("utf-8"))


def rounded(pose: Pose) -> Pose:
    return {**pose, "root": pose["root"][:3] + [f32(part) for part in pose["root"][3:]],
            "bones": [[f32(part) for part in bone] for bone in pose["bones"]]}


def exact(pose: Pose) -> Pose:
    """As bits, which tell 0 from -0."""
    return {**pose, "root": struct.pack("<10d", *pose["root"]),
            "bones": [struct.pack("<10d", *bone) for bone in pose["bones"]]}


def table_of(stream: Any) -> Table:
    bones = VECTORS["rigs"][stream["rig"]]
    return Table([bone["parent"] for bone in bones],
                 [[f32(part) for part in bone["rest"]] for bone in bones])


class Page(unittest.TestCase):
    def test_a_decoder_gives_the_same_values_and_refusals(self) -> None:
        for stream in VECTORS["streams"]:
            decoder = Decoder(table_of(stream), stream["history"])
            for message in (each for each in stream["messages"] if "status" in each):
                with self.subTest(stream=stream["name"], bytes=message["bytes"]):
                    try:
                        pose = decoder.read(bytes.fromhex(message["bytes"]))
                        self.assertEqual(message["status"], "ok")
                        self.assertEqual(exact(pose), exact(rounded(message["decoded"])))
                    except Refused as refusal:
                        self.assertEqual(refusal.args[0], message["status"])
                    self.assertEqual(decoder.receipt(), message["answer"])

    def test_an_encoder_gives_the_same_bytes(self) -> None:
        for stream in VECTORS["streams"]:
            table = table_of(stream)
            places = [place for place, bone in enumerate(table.order)
                      if bone.index in stream.get("bones", [bone.index])]
            settings = Settings(table, f32(stream["precision"]), stream["tick_rate"], places)
            encoder = Encoder(settings, stream["history"])
            for index, message in enumerate(stream["messages"]):
                if "input" in message:
                    encoder.push(rounded(message["input"]))
                if "receipt" in message:
                    self.assertEqual(encoder.write(message["receipt"]).hex(), message["bytes"],
                                     f"{stream['name']}, message {index}")

    def test_the_pages_example_is_the_first_stream(self) -> None:
        page = (HERE / "../../../docs/compact.md").read_text("utf-8").replace(" ", "")
        for message in VECTORS["streams"][0]["messages"]:
            self.assertIn(message["bytes"], page)


if __name__ == "__main__":
    unittest.main()
