"""Random CTF traces, with the records that they hold. One set of streams gets metadata in both versions."""
import json
import random
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

MAGIC = 0xC1FC1FC1
SECOND = 1_000_000_000
ORDERS = {"le": "little-endian", "be": "big-endian"}


class Bits:
    """A packet in the making, kept as one 0 or 1 for each bit."""

    def __init__(self, order):
        self.order = order
        self.bits = []

    def align(self, alignment):
        self.bits += [0] * (-len(self.bits) % alignment)

    def encode(self, value, size):
        return [value >> shift & 1
                for shift in (range(size) if self.order == "le" else reversed(range(size)))]

    def put(self, value, size):
        self.bits += self.encode(value, size)

    def put_bytes(self, data):
        for byte in data:
            self.put(byte, 8)

    def patch(self, at, value, size):
        self.bits[at:at + size] = self.encode(value, size)

    def data(self):
        step = -1 if self.order == "le" else 1
        return bytes(int("".join(map(str, self.bits[at:at + 8][::step])), 2)
                     for at in range(0, len(self.bits), 8))


@dataclass
class Integer:
    size: int
    align: int
    signed: bool = False
    limit: int = 0  # random values stay below it
    labels: dict = field(default_factory=dict)
    role: str = ""
    mapped: bool = False

    def tsdl(self, name):
        clock = " map = clock.tick.value;" if self.mapped else ""
        text = f"integer {{ size = {self.size}; align = {self.align}; signed = {int(self.signed)};{clock} }}"
        if self.labels:
            ranges = ", ".join(f'"{label}" = {low} ... {high}' for label, (low, high) in self.labels.items())
            text = f"enum : {text} {{ {ranges} }}"
        return f"{text} {name}"

    def json(self, order):
        kind = "signed" if self.signed else "unsigned"
        result = {"type": f"fixed-length-{kind}-integer", "length": self.size, "alignment": self.align,
                  "byte-order": ORDERS[order], "roles": [self.role] if self.role else []}
        if self.labels:
            result["mappings"] = {label: [bounds] for label, bounds in self.labels.items()}
        return result

    def put(self, bits, value):
        bits.align(self.align)
        bits.put(value, self.size)

    def write(self, bits, rng, siblings):
        value = rng.randrange(self.limit) if self.limit else rng.getrandbits(self.size)
        if self.signed and value >> self.size - 1:
            value -= 1 << self.size
        self.put(bits, value)
        if not self.labels:
            return value
        return {"value": value,
                "labels": sorted(label for label, (low, high) in self.labels.items() if low <= value <= high)}


@dataclass
class Real:
    size: int
    align: int

    def tsdl(self, name):
        exponent = 8 if self.size == 32 else 11
        return (f"floating_point {{ exp_dig = {exponent}; mant_dig = {self.size - exponent}; "
                f"align = {self.align}; }} {name}")

    def json(self, order):
        return {"type": "fixed-length-floating-point-number", "length": self.size, "alignment": self.align,
                "byte-order": ORDERS[order]}

    def write(self, bits, rng, siblings):
        value = rng.randrange(-4000, 4000) / 4
        bits.align(self.align)
        bits.put(int.from_bytes(struct.pack(">f" if self.size == 32 else ">d", value), "big"), self.size)
        return value


def length_of(length, siblings):
    return siblings[length] if isinstance(length, str) else length


def length_json(length, kind):
    if isinstance(length, str):
        return {"type": f"dynamic-length-{kind}", "length-field-location": {"path": [length]}}
    return {"type": f"static-length-{kind}", "length": length}


@dataclass
class Text:
    """It is never empty, since babeltrace 2.0 may print an earlier text in place of an empty one."""
    length: object = None  # a number, the name of an earlier member, or None to end at a NUL
    align = 8

    def tsdl(self, name):
        if self.length is None:
            return f"string {name}"
        return f"integer {{ size = 8; align = 8; encoding = UTF8; }} {name}[{self.length}]"

    def json(self, order):
        if self.length is None:
            return {"type": "null-terminated-string"}
        return length_json(self.length, "string")

    def write(self, bits, rng, siblings):
        size = length_of(self.length, siblings)
        text = "".join(rng.choices("abcdefgh_/", k=rng.randint(1, size or 20)))
        bits.align(8)
        bits.put_bytes(text.encode().ljust(size or len(text) + 1, b"\0"))
        return text


@dataclass
class TextLength(Integer):
    def write(self, bits, rng, siblings):
        value = rng.randint(1, 12)
        self.put(bits, value)
        return value


@dataclass
class Array:
    element: object
    length: object

    @property
    def align(self):
        return self.element.align

    def tsdl(self, name):
        return self.element.tsdl(f"{name}[{self.length}]")

    def json(self, order):
        return {**length_json(self.length, "array"), "element-field-class": self.element.json(order)}

    def write(self, bits, rng, siblings):
        bits.align(self.align)
        return [self.element.write(bits, rng, siblings) for _ in range(length_of(self.length, siblings))]


def members_tsdl(members):
    return "".join(f"{member.tsdl(name)}; " for name, member in members.items())


@dataclass
class Struct:
    members: dict
    minimum: int = 1

    @property
    def align(self):
        return max([self.minimum, *(member.align for member in self.members.values())])

    def tsdl(self, name):
        return f"struct {{ {members_tsdl(self.members)}}} align({self.minimum}) {name}"

    def json(self, order):
        members = [{"name": name, "field-class": member.json(order)} for name, member in self.members.items()]
        return {"type": "structure", "member-classes": members, "minimum-alignment": self.minimum}

    def write(self, bits, rng, siblings):
        bits.align(self.align)
        values = {}
        for name, member in self.members.items():
            values[name] = member.write(bits, rng, values)
        return values


@dataclass
class Variant:
    tag: str
    ranges: dict
    options: dict
    align = 1

    def tsdl(self, name):
        return f"variant <{self.tag}> {{ {members_tsdl(self.options)}}} {name}"

    def json(self, order):
        options = [{"name": name, "field-class": option.json(order),
                    "selector-field-ranges": [self.ranges[name]]}
                   for name, option in self.options.items()]
        return {"type": "variant", "selector-field-location": {"path": [self.tag]}, "options": options}

    def write(self, bits, rng, siblings):
        return self.options[siblings[self.tag]["labels"][0]].write(bits, rng, siblings)


class RandomTrace:
    """`records` lists the events in time order, as `dump --format=jsonl` has them.

    A `tame` trace avoids two faults of babeltrace 2.0: it rounds times on other clocks than 1 GHz, and it
    aborts on a length or tag in an event's own context. With `renames`, a thread has two names, even at once
    on two CPUs.
    """

    def __init__(self, seed, tame=False, renames=True):
        self.tame = tame
        rng = self.rng = random.Random(seed)
        self.order = rng.choice(["le", "be"])
        self.packed = rng.random() < 0.5  # like LTTng on x86, which the indexer has a faster loop for
        self.frequency = SECOND if self.packed or tame else rng.choice([SECOND, 48_000_000, 2_100_000_001])
        self.offset = rng.randrange(2_000_000_000)
        self.choose_header()
        self.context = rng.choice([None, self.random_struct(1, "c"), "threads", "threads"])
        self.thread = (7, 7, "main" if renames else "worker-7")
        if self.context == "threads":
            word = Integer(32, self.natural(32), signed=True)
            self.context = Struct({"vpid": word, "extra": self.random_integer(), "vtid": word,
                                   "procname": Text(17)})
        ids = rng.sample(range(min(60, 1 << self.id_class.size) if not self.long_time else 60),
                         rng.randint(1, 6))
        self.events = {id_: (self.random_specific_context(),
                             self.random_struct(0, "f"))
                       for id_ in ids}
        self.records = []
        self.streams = [self.write_stream(cpu) for cpu in range(rng.randint(1, 3))]
        self.records.sort(key=lambda record: record["ts"])

    def natural(self, size):
        return 8 if self.packed else size

    def choose_header(self):
        id_size, time_size, extensible = self.rng.choice([(5, 27, True), (16, 32, True), (8, 16, False),
                                                          (16, 64, False), (3, 14, False)])
        if id_size % 8:
            id_align = time_align = 1
        else:
            id_align, time_align = self.natural(id_size), self.natural(time_size)
        timestamp = {"role": "default-clock-timestamp", "mapped": True}
        self.id_class = Integer(id_size, id_align, role="event-record-class-id")
        self.short_time = Integer(time_size, time_align, **timestamp)
        self.long_time = None
        self.header = Struct({"id": self.id_class, "timestamp": self.short_time})
        if extensible:
            self.escape = (1 << id_size) - 1
            self.id_class.labels = {"compact": (0, self.escape - 1), "extended": (self.escape, self.escape)}
            self.long_id = Integer(32, self.natural(32), role="event-record-class-id")
            self.long_time = Integer(64, self.natural(64), **timestamp)
            options = {"compact": Struct({"timestamp": self.short_time}),
                       "extended": Struct({"id": self.long_id, "timestamp": self.long_time})}
            self.header = Struct({"id": self.id_class, "v": Variant("id", self.id_class.labels, options)},
                                 self.natural(32))

    def random_integer(self):
        rng = self.rng
        size = rng.choice([8, 16, 32, 64]) if self.packed else rng.randint(1, 64)
        return Integer(size, 8 if self.packed else rng.choice([1, 1, 1, 2, 8, 32, 64]), rng.random() < 0.5)

    def random_class(self, depth):
        rng = self.rng
        makers = [
            self.random_integer, self.random_integer, self.random_integer, Text,
            lambda: Text(rng.randint(1, 9)),
            lambda: Real(rng.choice([32, 64]), self.natural(32)),
            lambda: Integer(8, 8, limit=9, labels={"low": (0, 3), "odd one": (3, 3), "high": (5, 7)}),
            lambda: Array(self.random_class(depth + 1), rng.randint(1, 3)),
            lambda: self.random_struct(depth + 1, "m"),
        ]
        return rng.choice(makers if depth < 3 else makers[:-2])()

    def random_struct(self, depth, prefix):
        rng = self.rng
        members = {}
        for number in range(rng.randint(1, 4)):
            name, helper, kind = f"{prefix}{number}", f"{prefix}n{number}", rng.randrange(10)
            small = (8, 8) if self.packed else (rng.randint(4, 9), 1)
            if kind == 0:
                members[helper] = Integer(*small, limit=4)
                members[name] = Array(self.random_class(depth + 1), helper)
            elif kind == 1:
                members[helper] = TextLength(*small)
                members[name] = Text(helper)
            elif kind == 2:
                ranges = {"a": (0, 0), "b": (1, 2), "c": (3, 3)}
                members[helper] = Integer(*small, limit=4, labels=ranges)
                members[name] = Variant(helper, ranges,
                                        {label: self.random_class(depth + 1) for label in ranges})
            else:
                members[name] = self.random_class(depth)
        return Struct(members, 1 if self.packed else rng.choice([1, 1, 8, 128]))

    def random_specific_context(self):
        if self.rng.random() < 0.8:
            return None
        return Struct({"s0": self.random_class(3)}) if self.tame else self.random_struct(2, "s")

    def write_header(self, bits, id_, time, previous):
        bits.align(self.header.align)
        if self.long_time and (id_ >= self.escape or time - previous >> self.short_time.size):
            self.id_class.put(bits, self.escape)
            bits.align(self.long_time.align)
            self.long_id.put(bits, id_)
            self.long_time.put(bits, time)
        else:
            self.id_class.put(bits, id_)
            self.short_time.put(bits, time)

    def write_context(self, bits, record):
        if not self.context or "vtid" not in self.context.members:
            return self.context.write(bits, self.rng, {}) if self.context else {}
        if self.rng.random() < 0.2:
            tid = self.rng.randrange(7, 12)
            self.thread = (7, tid, f"worker-{tid}")
        record["pid"], record["tid"], record["comm"] = self.thread
        members = self.context.members
        bits.align(self.context.align)
        members["vpid"].put(bits, record["pid"])
        extra = members["extra"].write(bits, self.rng, {})
        members["vtid"].put(bits, record["tid"])
        bits.put_bytes(record["comm"].encode().ljust(17, b"\0"))
        return {"vpid": record["pid"], "extra": extra, "vtid": record["tid"], "procname": record["comm"]}

    def write_event(self, bits, cpu, previous):
        rng = self.rng
        time = previous + (1 << 33 if self.long_time and rng.random() < 0.05 else rng.randrange(1 << 13))
        id_ = rng.choice(list(self.events))
        record = {"ts": self.offset * SECOND + time * SECOND // self.frequency, "name": f"e{id_}", "cpu": cpu}
        self.write_header(bits, id_, time, previous)
        specific, payload = self.events[id_]
        record["context"] = self.write_context(bits, record)
        if specific:
            record["context"] |= specific.write(bits, rng, {})
        record["fields"] = payload.write(bits, rng, {})
        self.records.append(record)
        return time

    def write_stream(self, cpu):
        data = b""
        time = self.rng.randrange(1 << 20)
        for _ in range(self.rng.randint(1, 4)):
            bits = Bits(self.order)
            for value, size in [(MAGIC, 32), (cpu, 32), (time, 64), (0, 64), (0, 32), (0, 32)]:
                bits.put(value, size)
            for _ in range(self.rng.randint(0, 25)):
                time = self.write_event(bits, cpu, time)
            bits.patch(128, time, 64)
            bits.patch(192, len(bits.bits), 32)
            bits.align(self.rng.choice([8, 512]))
            bits.patch(224, len(bits.bits), 32)
            data += bits.data()
        return data

    def scopes(self):
        packet_header = Struct({"magic": Integer(32, 8, role="packet-magic-number")})
        packet_context = Struct({
            "cpu_id": Integer(32, 8),
            "timestamp_begin": Integer(64, 8, role="default-clock-timestamp", mapped=True),
            "timestamp_end": Integer(64, 8, role="packet-end-default-clock-timestamp", mapped=True),
            "content_size": Integer(32, 8, role="packet-content-length"),
            "packet_size": Integer(32, 8, role="packet-total-length"),
        })
        return packet_header, packet_context

    def tsdl(self):
        def scope(name, struct_class):
            return f"{name} := {struct_class.tsdl('')};\n" if struct_class else ""

        packet_header, packet_context = self.scopes()
        text = (f"/* CTF 1.8 */\ntrace {{ major = 1; minor = 8; byte_order = {self.order};\n"
                f"{scope('packet.header', packet_header)}}};\n"
                f"clock {{ name = tick; freq = {self.frequency}; offset_s = {self.offset}; }};\n"
                f"stream {{ {scope('packet.context', packet_context)}{scope('event.header', self.header)}"
                f"{scope('event.context', self.context)}}};\n")
        for id_, (specific, payload) in self.events.items():
            text += f"event {{ name = e{id_}; id = {id_};\n"
            text += f"{scope('context', specific)}{scope('fields', payload)}}};\n"
        return text.encode()

    def json(self):
        def scopes(**classes):
            return {f"{name.replace('_', '-')}-field-class": struct_class.json(self.order)
                    for name, struct_class in classes.items() if struct_class}

        packet_header, packet_context = self.scopes()
        return fragments(
            {"type": "trace-class", **scopes(packet_header=packet_header)},
            {"type": "clock-class", "id": "tick", "frequency": self.frequency,
             "offset-from-origin": {"seconds": self.offset}},
            {"type": "data-stream-class", "default-clock-class-id": "tick",
             **scopes(packet_context=packet_context, event_record_header=self.header,
                      event_record_common_context=self.context)},
            *({"type": "event-record-class", "id": id_, "name": f"e{id_}",
               **scopes(specific_context=specific, payload=payload)}
              for id_, (specific, payload) in self.events.items()))


def fragments(*objects):
    """CTF 2 metadata, after a preamble."""
    return "".join(f"\x1e{json.dumps(item)}\n"
                   for item in [{"type": "preamble", "version": 2}, *objects]).encode()


def packetize(text, order="le", size=100):
    """Metadata in packets of `size` bytes of text, each with some padding."""
    layout = ("<" if order == "le" else ">") + "I16sIII5B"
    pieces = [text[at:at + size] for at in range(0, len(text), size)]
    return b"".join(struct.pack(layout, 0x75D11D57, b"", 0, (37 + len(piece)) * 8, (40 + size) * 8, 0, 0, 0,
                                1, 8)
                    + piece.ljust(size + 3, b"\0") for piece in pieces)


def write_trace(folder, metadata, *streams):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_bytes(metadata.encode() if isinstance(metadata, str) else metadata)
    for number, stream in enumerate(streams):
        (folder / f"stream_{number}").write_bytes(stream)
    return folder


def write_random_traces(folder, count):
    """For the unit tests: FOLDER/0, FOLDER/1 and so on, with each form of metadata in turn."""
    for seed in range(count):
        trace = RandomTrace(seed, renames=False)
        forms = trace.tsdl(), packetize(trace.tsdl(), trace.order), trace.json()
        write_trace(folder / str(seed), forms[seed % 3], *trace.streams)


if __name__ == "__main__":
    write_random_traces(Path(sys.argv[1]), int(sys.argv[2]))
