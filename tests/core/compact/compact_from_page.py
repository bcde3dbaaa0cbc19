"""The compact pose format, as docs/compact.md gives it. It is here to show that the page is enough.

A transform is a list of ten numbers. A pose is a dictionary, as in the test vectors."""

import math
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

Floats = list[float]
Triples = list[list[int]]
Pose = dict[str, Any]

IDENTITY = [0.0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
EXACT = -128
HEAD = 5


class Refused(Exception):
    """Its argument is the status."""


def require(claim: bool, status: str = "invalid") -> None:
    if not claim:
        raise Refused(status)


# ---- Notation ----

def word(n: int) -> int:
    return (n + 2**31) % 2**32 - 2**31


def f32(x: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", x))[0])


def bits(x: float) -> int:
    return int(struct.unpack("<i", struct.pack("<f", x))[0])


def unbits(n: int) -> float:
    return float(struct.unpack("<f", struct.pack("<i", word(n)))[0])


def mix(d: int, w: int) -> int:
    p = (d ^ w) * 0x9e3779b1 % 2**32
    return p ^ p >> 15


def product(a: Floats, b: Floats) -> Floats:
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return [(aw * bx + ax * bw) + (ay * bz - az * by), (aw * by + ay * bw) + (az * bx - ax * bz),
            (aw * bz + az * bw) + (ax * by - ay * bx), (aw * bw - ax * bx) - (ay * by + az * bz)]


def square(q: Floats) -> float:
    return (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3])


def largest(numbers: Floats) -> float:
    return max(abs(number) for number in numbers)


def fineness(level: int) -> float:
    return math.ldexp(4 + (level & 3), (level >> 2) - 2)


# ---- The table ----

@dataclass
class Bone:
    index: int
    rest: Floats
    children: list["Bone"] = field(default_factory=list)
    unit: float = 1
    size: float = 1
    reach: float = 0
    movers: int = 0
    turn_weight: float = 0
    move_weight: float = 0

    def turn_steps(self, density: float) -> float:
        return float(round(min(max(self.turn_weight * density, 64), 2**26)))


class Table:
    def __init__(self, parents: list[int], rests: list[Floats]) -> None:
        self.fingerprint = zlib.crc32(b"".join(
            struct.pack("<i10f", parent, *rest) for parent, rest in zip(parents, rests)))
        self.root = Bone(-1, IDENTITY)
        self.bones = [Bone(index, rest) for index, rest in enumerate(rests)]
        for parent, bone in zip(parents, self.bones):
            (self.bones[parent] if parent >= 0 else self.root).children.append(bone)
        self.order: list[Bone] = []
        self.survey(self.root)
        span = max(bone.reach for bone in self.bones) or 1
        self.root.turn_weight = 64 * max(self.root.reach, span)
        self.weigh(self.root, 1, span)

    def survey(self, parent: Bone) -> None:
        for bone in parent.children:
            self.order.append(bone)
            bone.unit = largest(bone.rest[7:]) or 1
            bone.size = min(max(parent.size * bone.unit, 2**-30), 2**30)
            self.survey(bone)
            x, y, z = bone.rest[:3]
            parent.reach = max(parent.reach,
                               bone.reach + math.sqrt(x * x + y * y + z * z) * parent.size)
            parent.movers += bone.movers
        parent.movers += parent.reach > 0

    def weigh(self, parent: Bone, budget: float, span: float) -> None:
        for bone in parent.children:
            share = budget / max(bone.movers, 1)
            bone.turn_weight = max(span * (1 / 6),
                                   3.5 * bone.reach / math.sqrt(share) if bone.reach > 0 else 0)
            bone.move_weight = 4 * parent.size
            self.weigh(bone, budget - share, span)


# ---- Frames ----

@dataclass
class Settings:
    table: Table
    precision: float
    tick_rate: int
    places: list[int]  # Of the carried bones, in the order.

    def carried(self) -> list[Bone]:
        return [self.table.order[place] for place in self.places]

    def zeros(self) -> Triples:
        n = len(self.places)
        return [[0, 0, 0] for _ in range(7 + 3 * n + n // 3)]


@dataclass
class Frame:
    settings: Settings
    level: int
    triples: Triples
    number: int = 0

    def digest(self) -> int:
        s = self.settings
        d = s.table.fingerprint
        last = max((i for i, triple in enumerate(self.triples) if any(triple)), default=-1)
        sums = [a + b * 0x85ebca6b + c * 0xc2b2ae35 for a, b, c in self.triples[:last + 1]]
        for w in [bits(s.precision), s.tick_rate, *s.places, self.level, *sums]:
            d = mix(d, w)
        return d

    def at_level(self, level: int) -> Triples:
        if level == self.level:
            return self.triples
        ratio = 0 if EXACT in (level, self.level) else fineness(level) / fineness(self.level)
        return self.triples[:HEAD] + [
            [round(w * ratio) if abs(w * ratio) <= 2**30 else 0 for w in triple]
            for triple in self.triples[HEAD:]]

    def rotation(self, place: int, bone: Bone) -> Floats:
        """place is 0 for the root, and then counts the carried bones."""
        words, rest = self.triples[5 + place], bone.rest[3:7]
        if self.level == EXACT:
            w = self.triples[6 + 3 * len(self.settings.places) + place // 3][place % 3]
            return [unbits(part + bits(r)) for part, r in zip([*words, w], rest)]
        if not any(words):
            return rest
        s = bone.turn_steps(fineness(self.level) / self.settings.precision)
        x, y, z = map(float, words)
        m = x * x + y * y + z * z
        q = product(rest, [x * (2 * s), y * (2 * s), z * (2 * s), s * s - m])
        return [f32(part * (1 / (s * s + m))) for part in q]

    def vector(self, index: int, rest: Floats, steps: float, unit: float) -> Floats:
        words = self.triples[index]
        if self.level == EXACT or index < HEAD or not any(words):
            return [unbits(w + bits(r)) for w, r in zip(words, rest)]
        return [f32(r + w / steps * unit) for w, r in zip(words, rest)]

    def pose(self) -> Pose:
        s, (clock, jump, lows, highs) = self.settings, self.triples[:4]
        require(clock[2] in (0, 1) and jump[2] == 0)
        pose: Pose = {"time": struct.unpack("<d", struct.pack("<2i", *clock[:2]))[0]}
        tick, jump_tick = (high * 2**32 + low % 2**32 for low, high, _ in (clock, jump))
        require(abs(jump_tick) <= 1e15 and (clock[2] == 1 or abs(tick) <= 1e15))
        if clock[2] == 0:
            pose = {"tick": tick, "jump_tick": jump_tick}
        place = [struct.unpack("<d", struct.pack("<2i", low, high))[0] if self.level == EXACT
                 else (high * 2.0**32 + low) / (4 / s.precision) for low, high in zip(lows, highs)]
        pose["root"] = place + self.rotation(0, s.table.root) + self.vector(4, [1, 1, 1], 1, 1)
        pose["bones"] = [bone.rest for bone in s.table.bones]
        n, density = len(s.places), fineness(self.level) / s.precision
        for i, bone in enumerate(s.carried()):
            pose["bones"][bone.index] = (
                self.vector(6 + n + i, bone.rest[:3], bone.move_weight * density, 1)
                + self.rotation(1 + i, bone)
                + self.vector(6 + 2 * n + i, bone.rest[7:], bone.turn_steps(density), bone.unit))
        require(math.isfinite(pose.get("time", 0)))
        for transform in [pose["root"], *pose["bones"]]:
            require(all(map(math.isfinite, transform)) and abs(square(transform[3:7]) - 1) <= 1e-5)
        return pose


# ---- Deltas ----

@dataclass
class Bases:
    base: Frame | None = None
    older: Frame | None = None
    lead: int = 0
    gap: int = 0

    def mark(self) -> int:
        assert self.base
        return mix(mix(0, self.base.digest()), self.older.digest() if self.older else 0) >> 16

    def receipt(self) -> int:
        assert self.base
        return self.base.number | self.gap << 16 | (self.mark() & 0x7f | 0x80) << 24

    def at_level(self, settings: Settings, level: int) -> tuple[Triples, Triples]:
        base = self.base.at_level(level) if self.base else settings.zeros()
        return base, self.older.at_level(level) if self.older else base

    def stride(self, index: int, a: int, b: int) -> int:
        if index < HEAD:
            return word(round(word(a - b) * self.lead / self.gap))
        return word((a - b) * (4096 * self.lead // (self.gap * (15 + self.lead))) + 128) >> 8


class Trend:
    value = 16

    def moving_order(self, stride: int) -> int:
        lengths = (self.value >> 1).bit_length() + (stride ^ stride >> 31).bit_length()
        return max(lengths - 1, 0) >> 1

    def change_order(self) -> int:
        return (self.value >> 3).bit_length()

    def follow(self, index: int, miss: int) -> None:
        if index >= HEAD:
            self.value = (self.value >> 1) + min(number_of(miss), 2**30)


def number_of(miss: int) -> int:
    return 2 * miss if miss >= 0 else -2 * miss - 1


def bucket(b: int, order: int) -> tuple[int, int]:
    """Its start, and the bits in its field."""
    return (b << order, order) if b < 2 else (1 + 2**(b - 2) << order, order + b - 2)


class Reader:
    def __init__(self, data: bytes) -> None:
        self.rest, self.left = int.from_bytes(data, "little"), 8 * len(data)

    def take(self, count: int) -> int:
        require(count <= self.left)
        value = self.rest & (1 << count) - 1
        self.rest, self.left = self.rest >> count, self.left - count
        return value

    def number(self, order: int) -> int:
        b = 0
        while not self.take(1):
            b += 1
        start, count = bucket(b, order)
        require(count <= 31)
        return (start + self.take(count)) % 2**32

    def miss(self, order: int) -> int:
        number = self.number(order)
        return number >> 1 ^ -(number & 1)

    def delta(self, settings: Settings, bases: Bases, number: int) -> Frame:
        level = (self.take(8) ^ 128) - 128 if self.take(1) else 0
        base, older = bases.at_level(settings, level)
        triples, trend = [list(triple) for triple in base], Trend()
        for index in (i for i in range(len(base)) if base[i] != older[i]):
            for i, (a, b) in enumerate(zip(base[index], older[index])):
                stride = bases.stride(index, a, b)
                miss = self.miss(trend.moving_order(stride) if a or b else 0)
                if a or b:
                    trend.follow(index, miss)
                triples[index][i] = word(a + stride + miss)
        index, trend = -1, Trend()
        while self.take(1):
            index += 1 + self.number(0)
            require(index < len(triples))
            for i in range(3):
                miss = self.miss(trend.change_order())
                trend.follow(index, miss)
                triples[index][i] = word(triples[index][i] + miss)
        return Frame(settings, level, triples, number % 65536)


class Writer:
    value = count = 0

    def put(self, value: int, count: int) -> None:
        self.value |= value % 2**count << self.count
        self.count += count

    def number(self, number: int, order: int) -> None:
        b = 0
        while bucket(b + 1, order)[0] <= number:
            b += 1
        start, count = bucket(b, order)
        self.put(1 << b, b + 1)
        self.put(number - start, count)

    def delta(self, bases: Bases, frame: Frame) -> None:
        self.put(frame.level != 0, 1)
        self.put(frame.level, 8 if frame.level else 0)
        base, older = bases.at_level(frame.settings, frame.level)
        trend = Trend()
        for index in (i for i in range(len(base)) if base[i] != older[i]):
            for w, a, b in zip(frame.triples[index], base[index], older[index]):
                stride = bases.stride(index, a, b)
                miss = word(w - a - stride)
                self.number(number_of(miss), trend.moving_order(stride) if a or b else 0)
                if a or b:
                    trend.follow(index, miss)
        last, trend = -1, Trend()
        for index in (i for i in range(len(base)) if older[i] == base[i] != frame.triples[i]):
            self.put(1, 1)
            self.number(index - last - 1, 0)
            for w, a in zip(frame.triples[index], base[index]):
                self.number(number_of(word(w - a)), trend.change_order())
                trend.follow(index, word(w - a))
            last = index
        self.put(0, 1)

    def message(self) -> bytes:
        data = self.value.to_bytes((self.count + 7) // 8, "little")
        return data + struct.pack("<I", zlib.crc32(data))


# ---- A decoder ----

class Decoder:
    def __init__(self, table: Table, history: int) -> None:
        self.table, self.history = table, history
        self.frames: list[Frame] = []

    def held(self, number: int) -> Frame | None:
        return next((frame for frame in self.frames if frame.number == number % 65536), None)

    def receipt(self) -> int:
        if not self.frames:
            return 0
        base = self.frames[-1]
        gap = next((gap for gap in range(1, 256) if self.held(base.number - gap)), 0)
        return Bases(base, self.held(base.number - gap) if gap else None, 0, gap).receipt()

    def whole(self, reader: Reader, number: int) -> list[Frame]:
        fingerprint, precision, tick_rate, flags = map(reader.take, (32, 32, 8, 8))
        require(flags < 4, "unsupported")
        require(fingerprint == self.table.fingerprint, "protocol")
        require(f32(1e-6) <= unbits(precision) <= 1 and 1 <= tick_rate <= 240)
        count = len(self.table.order)
        bitmap = reader.take((count + 7) // 8 * 8) if flags & 1 else -1
        settings = Settings(self.table, unbits(precision), tick_rate,
                            [place for place in range(count) if bitmap >> place & 1])
        frame = reader.delta(settings, Bases(), number)
        return [reader.delta(settings, Bases(frame), number - 1), frame] if flags & 2 else [frame]

    def partial(self, reader: Reader, number: int, lead: int, gap: int) -> list[Frame]:
        mark = reader.take(16)
        require(lead > 0)
        base, older = self.held(number - lead), self.held(number - lead - gap) if gap else None
        bases = Bases(base, older, lead, gap)
        if not base or (gap and not older) or bases.mark() != mark:
            raise Refused("not_found")
        return [reader.delta(base.settings, bases, number)]

    def read(self, data: bytes) -> Pose:
        require(len(data) >= 5 and struct.pack("<I", zlib.crc32(data[:-4])) == data[-4:])
        reader = Reader(data[:-4])
        kind = reader.take(8)
        require(kind <= 2, "unsupported")
        number = reader.take(16)
        if kind == 0:
            frames = self.whole(reader, number)
        else:
            lead, gap = (1, 1) if kind == 1 else (reader.take(8), reader.take(8))
            frames = self.partial(reader, number, lead, gap)
        require(reader.left < 8 and reader.rest == 0)
        pose = frames[-1].pose()
        for frame in frames:
            others = [old for old in self.frames
                      if old.number != frame.number and old.settings == frame.settings]
            self.frames = (others + [frame])[-self.history:]
        return pose


# ---- An encoder ----

class TooLarge(Exception):
    pass


def to_words(numbers: Floats, most: float = 2**30) -> list[int]:
    if largest(numbers) > most:
        raise TooLarge
    return [round(number) for number in numbers]


def rotation_words(q: Floats, bone: Bone, density: float) -> list[int]:
    x, y, z, w = bone.rest[3:7]
    d = product([-x, -y, -z, w], q)
    length = math.sqrt(square(d))
    k = bone.turn_steps(density) / (d[3] - length if d[3] < 0 else d[3] + length)
    return to_words([part * k for part in d[:3]])


def head_of(settings: Settings, pose: Pose) -> Triples:
    triples = settings.zeros()
    clock = struct.pack("<d", pose["time"]) if "time" in pose else struct.pack("<q", pose["tick"])
    triples[0] = [*struct.unpack("<2i", clock), int("time" in pose)]
    triples[1] = [*struct.unpack("<2i", struct.pack("<q", pose.get("jump_tick", 0))), 0]
    triples[4] = [word(bits(part) - bits(1)) for part in pose["root"][7:]]
    return triples


def on_grid(settings: Settings, pose: Pose, level: int) -> Frame:
    triples, n = head_of(settings, pose), len(settings.places)
    density = fineness(level) / settings.precision
    place = to_words([x * (4 / settings.precision) for x in pose["root"][:3]], 2**50)
    triples[2:4] = [word(r) for r in place], [(r - word(r)) // 2**32 for r in place]
    triples[5] = rotation_words(pose["root"][3:7], settings.table.root, density)
    for i, bone in enumerate(settings.carried()):
        given = pose["bones"][bone.index]
        off = [part - rest for part, rest in zip(given, bone.rest)]
        triples[6 + i] = rotation_words(given[3:7], bone, density)
        triples[6 + n + i] = to_words([t * (bone.move_weight * density) for t in off[:3]])
        triples[6 + 2 * n + i] = to_words([s / bone.unit * bone.turn_steps(density)
                                           for s in off[7:]])
    return Frame(settings, level, triples)


def exactly(settings: Settings, pose: Pose) -> Frame:
    triples, n = head_of(settings, pose), len(settings.places)
    halves = struct.unpack("<6i", struct.pack("<3d", *pose["root"][:3]))
    triples[2:4] = list(halves[::2]), list(halves[1::2])
    for place, bone in enumerate([settings.table.root, *settings.carried()]):
        given = list(pose["bones"][bone.index] if place else pose["root"])
        if abs(square(given[3:7]) - 1) > 1e-6:
            given[3:7] = [part / math.sqrt(square(given[3:7])) for part in given[3:7]]
        words = [word(bits(part) - bits(rest)) for part, rest in zip(given, bone.rest)]
        triples[5 + place] = words[3:6]
        triples[6 + 3 * n + place // 3][place % 3] = words[6]
        if place:
            triples[5 + n + place], triples[5 + 2 * n + place] = words[:3], words[7:]
    return Frame(settings, EXACT, triples)


def joints_below(bone: Bone, transform: Floats, bones: list[Floats]) -> list[Floats]:
    """In the space of the bone's parent."""
    x, y, z, w = q = transform[3:7]
    joints = []
    for child in bone.children:
        for joint in [bones[child.index][:3], *joints_below(child, bones[child.index], bones)]:
            scaled = [part * scale for part, scale in zip(joint, transform[7:])]
            turned = product(product(q, [*scaled, 0]), [-x, -y, -z, w])
            joints.append([part / square(q) + t for part, t in zip(turned, transform[:3])])
    return joints


def level_for(least: float) -> int:
    return next((level for level in range(-127, 128) if fineness(level) >= least), 128)


def quantise(settings: Settings, pose: Pose) -> Frame:
    root, allowed = settings.table.root, 63 / 64 * settings.precision
    carried = {bone.index for bone in settings.carried()}
    level = level_for(0.9375 * largest(pose["root"][7:]))
    for _ in range(6):
        try:
            frame = on_grid(settings, pose, level)
        except TooLarge:
            break
        back = frame.pose()
        bones = [(back if i in carried else pose)["bones"][i] for i in range(len(pose["bones"]))]
        error = max(map(math.dist, joints_below(root, pose["root"], pose["bones"]),
                        joints_below(root, back["root"], bones)))
        if error <= allowed:
            return frame
        level = level_for(fineness(level) * (error / allowed) * 1.125)
        if level > 127:
            break
    return exactly(settings, pose)


class Encoder:
    def __init__(self, settings: Settings, history: int) -> None:
        self.settings, self.history = settings, history
        self.frames: list[Frame] = []  # The newest first.

    def push(self, pose: Pose) -> None:
        frame = quantise(self.settings, pose)
        frame.number = (self.frames[0].number + 1) % 65536 if self.frames else 0
        self.frames = [frame, *self.frames[:self.history]]

    def bases(self, receipt: int) -> Bases | None:
        lead, gap = (self.frames[0].number - receipt) % 65536, receipt >> 16 & 255
        if receipt == 1:
            lead, gap = 1, int(len(self.frames) > 2)
        if lead == 0 or lead + gap >= len(self.frames):
            return None
        bases = Bases(self.frames[lead], self.frames[lead + gap] if gap else None, lead, gap)
        return bases if receipt in (1, bases.receipt()) else None

    def write(self, receipt: int) -> bytes:
        s, frame, bases, out = self.settings, self.frames[0], self.bases(receipt), Writer()
        kind = 0 if not bases else 1 if bases.lead == bases.gap == 1 else 2
        out.put(kind | frame.number << 8, 24)
        if bases:
            out.put(bases.lead | bases.gap << 8, 16 if kind == 2 else 0)
            out.put(bases.mark(), 16)
            out.delta(bases, frame)
            return out.message()
        count, has_before = len(s.table.order), len(self.frames) > 1
        out.put(s.table.fingerprint, 32)
        out.put(bits(s.precision), 32)
        out.put(s.tick_rate, 8)
        out.put((len(s.places) < count) | has_before << 1, 8)
        if len(s.places) < count:
            out.put(sum(1 << place for place in s.places), (count + 7) // 8 * 8)
        out.delta(Bases(), frame)
        if has_before:
            out.delta(Bases(frame), self.frames[1])
        return out.message()
