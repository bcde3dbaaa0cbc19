"""Baked clips in FBX and glTF, for files.py. Each lasts half a second however many keys it has, so
that playing it costs little beside reading it."""

import json
import math
import struct
import zlib
from typing import NamedTuple, Sequence, Union

Bone = tuple[str, int, list[float]]  # Its name, parent and offset. Parents come first.

FBX_HALF_SECOND = 23_093_079_000


class Array(NamedTuple):
    letter: str
    numbers: Sequence[float]


Value = Union[int, float, str, Array]


class Record(NamedTuple):
    name: str
    values: Sequence[Value] = ()
    children: Sequence["Record"] = ()


def wave(keys: int, phase: int) -> list[float]:
    return [round(20 * math.sin(key / 9 + phase), 5) for key in range(keys)]


def curve(number: int, keys: int) -> Record:
    arrays = {"KeyTime": Array("l", [FBX_HALF_SECOND * key // (keys - 1) for key in range(keys)]),
              "KeyValueFloat": Array("f", wave(keys, number)), "KeyAttrFlags": Array("i", [0x6108]),
              "KeyAttrDataFloat": Array("f", [0] * 4), "KeyAttrRefCount": Array("i", [keys])}
    return Record("AnimationCurve", [number, "AnimCurve::", ""],
                  [Record(name, [array]) for name, array in arrays.items()])


def properties(name: str, kind: str, *values: Value) -> Record:
    return Record("Properties70", [], [Record("P", [name, kind, "", "A", *values])])


def fbx_records(bones: list[Bone], keys: int) -> list[Record]:
    objects = [Record("AnimationStack", [1, "AnimStack::clip", ""],
                      [properties("LocalStop", "KTime", FBX_HALF_SECOND)]),
               Record("AnimationLayer", [2, "AnimLayer::base", ""], [Record("Version", [1])])]
    links: list[list[Value]] = [["OO", 2, 1]]
    for index, (name, parent, offset) in enumerate(bones):
        node = 10 * (index + 1)
        place = properties("Lcl Translation", "Lcl Translation", *(100.0 * x for x in offset))
        objects += [Record("Model", [node, f"Model::{name}", "LimbNode"],
                           [Record("Version", [232]), place]),
                    Record("AnimationCurveNode", [node + 1, "AnimCurveNode::R", ""],
                           [properties("d|X", "Number", 0.0)]),
                    *(curve(node + 2 + axis, keys) for axis in range(3))]
        links += [["OO", node, 10 * (parent + 1)], ["OO", node + 1, 2],
                  ["OP", node + 1, node, "Lcl Rotation"]]
        links += [["OP", node + 2 + i, node + 1, f"d|{axis}"] for i, axis in enumerate("XYZ")]
    return [Record("FBXHeaderExtension", [], [Record("FBXVersion", [7400])]),
            Record("GlobalSettings", [], [properties("TimeMode", "enum", 3)]),
            Record("Objects", [], objects),
            Record("Connections", [], [Record("C", link) for link in links])]


def as_text(record: Record) -> str:
    values = ", ".join(f"*{len(value.numbers)} {{\na: {','.join(map(str, value.numbers))}\n}}"
                       if isinstance(value, Array) else json.dumps(value)
                       for value in record.values)
    children = "".join(map(as_text, record.children))
    return f"{record.name}: {values}" + (f" {{\n{children}}}\n" if children else "\n")


def binary_value(value: Value, record: Record) -> bytes:
    if isinstance(value, Array):
        count, code = len(value.numbers), value.letter.replace("l", "q")
        packed = zlib.compress(struct.pack(f"<{count}{code}", *value.numbers), 1)
        return value.letter.encode() + struct.pack("<3I", count, 1, len(packed)) + packed
    if isinstance(value, str):
        text = "\0\1".join(reversed(value.split("::"))).encode()
        return b"S" + struct.pack("<I", len(text)) + text
    if isinstance(value, float):
        return b"D" + struct.pack("<d", value)
    is_small = record.name.endswith("Version") or "enum" in record.values
    return b"I" + struct.pack("<i", value) if is_small else b"L" + struct.pack("<q", value)


def append_binary(out: bytearray, records: Sequence[Record]) -> None:
    for record in records:
        start, values = len(out), b"".join(binary_value(value, record) for value in record.values)
        out += bytes(12) + bytes([len(record.name)]) + record.name.encode() + values
        if record.children:
            append_binary(out, record.children)
        struct.pack_into("<3I", out, start, len(out), len(record.values), len(values))
    out += bytes(13)


def fbx_text(bones: list[Bone], keys: int) -> bytes:
    return "".join(map(as_text, fbx_records(bones, keys))).encode()


def fbx_binary(bones: list[Bone], keys: int) -> bytes:
    out = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
    append_binary(out, fbx_records(bones, keys))
    return bytes(out)


def glb(bones: list[Bone], keys: int) -> bytes:
    data = struct.pack(f"<{keys}f", *(key / (keys - 1) / 2 for key in range(keys)))
    turns = [part for x in wave(keys, 0) for part in (math.sin(x / 99), 0, 0, math.cos(x / 99))]
    data += struct.pack(f"<{len(turns)}f", *turns) * len(bones)
    floats = {"bufferView": 0, "componentType": 5126, "count": keys}
    indices = range(len(bones))
    text = json.dumps({
        "asset": {"version": "2.0"},
        "nodes": [{"name": name, "translation": offset,
                   "children": [child for child in indices if bones[child][1] == index]}
                  for index, (name, _, offset) in enumerate(bones)],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{**floats, "type": "SCALAR", "max": [0.5]},
                      *({**floats, "type": "VEC4", "byteOffset": keys * (4 + 16 * i)}
                        for i in indices)],
        "animations": [{"samplers": [{"input": 0, "output": i + 1} for i in indices],
                        "channels": [{"sampler": i, "target": {"node": i, "path": "rotation"}}
                                     for i in indices]}]}).encode()
    text += b" " * (-len(text) % 4)
    return (struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
            + text + struct.pack("<I4s", len(data), b"BIN") + data)
