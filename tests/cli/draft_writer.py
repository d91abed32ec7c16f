"""Writes traces in the two early drafts of CTF, a bit at a time, as docs/formats/ctf-drafts.md reads them."""
import bz2
import gzip
import hashlib
import lzma
import random
import struct
import zlib

V11, V16 = "1.1", "1.6"
MAGIC = 0xC1FC1FC1
IDENTITY = bytes(range(16))
UUID = "00010203-0405-0607-0809-0a0b0c0d0e0f"
BZIP2, GZIP, XZ = 1, 2, 3
MD5, SHA1, CRC32 = 1, 2, 3
HEADER_SIZE = {V11: 48, V16: 68}
COMPRESSORS = {
    BZIP2: lambda data: bz2.compress(data, 1),
    GZIP: lambda data: gzip.compress(data, mtime=0),
    XZ: lambda data: lzma.compress(data, preset=0),
}
CHECKSUMS = {
    MD5: lambda data: int(hashlib.md5(data).hexdigest()[:8], 16),
    SHA1: lambda data: int(hashlib.sha1(data).hexdigest()[:8], 16),
    CRC32: zlib.crc32,
}


def packet(dialect, content=b"", *, order="<", begin=0, end=0, count=0, count_bits=0, discarded=0, cpu=0,
           stream=0, compression=0, encryption=0, checksum=0, padding=0, identity=IDENTITY, magic=MAGIC,
           stored=None, sizes=None):
    """With v1.1's header, or v1.6's and the standard context. `stored` replaces the compressed content."""
    if stored is None:
        stored = COMPRESSORS.get(compression, bytes)(content)
    size = HEADER_SIZE[dialect] + len(stored)
    sizes = sizes or (size, size + padding)
    digest = CHECKSUMS.get(checksum, len)(stored)
    if dialect == V11:
        header = struct.pack(order + "I4s4I2QI", magic, identity, *sizes, digest, count, begin, end, discarded)
    else:
        header = struct.pack(order + "I16sI2Q6I", magic, identity, stream, begin, end, digest, count,
                             discarded, cpu, *sizes)
    return header + bytes([count_bits, compression, encryption, checksum]) + stored + b"\xee" * padding


class Content:
    """The events of a packet. Positions count from the start of its header, of `start` bytes."""

    def __init__(self, start, order="<", align_32=8, align_64=8):
        self.start, self.order, self.align_32, self.align_64 = start, order, align_32, align_64
        self.bits = [0] * (8 * start)

    def align(self, align):
        self.bits += [0] * (-len(self.bits) % align)
        return self

    def put(self, value, size, align=8):
        bits = [value >> number & 1 for number in range(size)]
        self.align(align).bits += bits if self.order == "<" else reversed(bits)
        return self

    def raw(self, data):
        for byte in data:
            self.put(byte, 8)
        return self

    def bit_field(self, value, size, unit):
        return self.put(value, size, unit if len(self.bits) % unit + size > unit else 1)

    def header(self, kind, event_id, time, missing=None):
        """Extended if `missing` is a list. The short time of an extended header would wrap the clock."""
        extended = missing is not None
        if kind == 1:
            self.put(31 if extended else event_id, 5, self.align_32).put(0 if extended else time, 27, 1)
            if extended:
                self.put(event_id, 32).put(time, 64, self.align_64)
        else:
            self.put(0 if extended else time, 32, self.align_32).put(65535 if extended else event_id, 16)
            if extended:
                self.put(time, 64, self.align_64).put(event_id, 32)
        for bit in missing or []:
            self.put(bit, 1, 1)
        return self

    def bytes(self):
        bits = self.bits[8 * self.start:] + [0] * (-len(self.bits) % 8)
        step = -1 if self.order == "<" else 1
        return bytes(int("".join(map(str, bits[at:at + 8][::step])), 2) for at in range(0, len(bits), 8))


class Integer:
    def __init__(self, chance):
        self.size = chance.choice([8, 16, 32, 64, chance.randint(2, 64)])
        self.align, self.signed = chance.choice([1, 8, 8, 16, 32, 64]), chance.random() < 0.5
        self.unit = chance.choice([0, 0, *(unit for unit in (8, 16, 32, 64) if unit >= self.size)])
        self.outer_align = self.unit or self.align

    def text(self, dialect):
        rest = f"signed = {str(self.signed).lower()}; align = {self.align};"
        if dialect == V11:
            parent = f"gcc_bitfield; unit_size = {self.unit}" if self.unit else "integer"
            return f"type {{ parent = {parent}; size = {self.size}; {rest} }}"
        integer = f"integer {{ size = {self.unit or self.size}; {rest} }}"
        return f"gcc_bitfield {{ unit_type = {integer}; size = {self.size}; }}" if self.unit else integer

    def put(self, out, value):
        if self.unit:
            out.bit_field(value, self.size, self.unit)
        else:
            out.put(value, self.size, self.align)
        return value

    def write(self, out, chance):
        return self.put(out, chance.getrandbits(self.size) - (self.signed << self.size - 1))


class String:
    outer_align = 8

    def text(self, dialect):
        return "string"

    def write(self, out, chance):
        text = "word"[:chance.randrange(5)]
        out.raw(text.encode() + b"\0")
        return text


class Struct:
    def __init__(self, members):
        self.members = members
        self.outer_align = max(member.outer_align for member in members.values())

    def text(self, dialect):
        members = [(member.text(dialect), name) for name, member in self.members.items()]
        if dialect == V11:
            return "type { parent = struct; fields = { %s } }" % ", ".join("{ %s, %s }" % m for m in members)
        return "struct { %s }" % " ".join("%s %s;" % m for m in members)

    def write(self, out, chance):
        out.align(self.outer_align)
        return {name: member.write(out, chance) for name, member in self.members.items()}


class List:
    """An array of three elements, or a sequence."""

    def __init__(self, element, length_type):
        self.element, self.length_type = element, length_type
        self.outer_align = max(element.outer_align, length_type.outer_align if length_type else 1)

    def text(self, dialect):
        kind = "sequence" if self.length_type else "array"
        length = f"length_type = {self.length_type.text(dialect)}" if self.length_type else "length = 3"
        opening = f"type {{ parent = {kind};" if dialect == V11 else f"{kind} {{"
        return f"{opening} {length}; elem_type = {self.element.text(dialect)}; }}"

    def write(self, out, chance):
        out.align(self.outer_align)
        length = self.length_type.put(out, chance.randrange(2)) if self.length_type else 3
        out.align(self.element.outer_align)
        return [self.element.write(out, chance) for _ in range(length)]


def random_struct(chance, depth):
    return Struct({f"_f{number}": random_type(chance, depth) for number in range(chance.randint(1, 4))})


def random_type(chance, depth):
    kind = chance.randrange(7 if depth else 4)
    if kind < 4:
        return Integer(chance) if kind else String()
    if kind == 4:
        return random_struct(chance, depth - 1)
    return List(random_type(chance, depth - 1), Integer(chance) if kind == 5 else None)


class RandomTrace:
    """`metadata` and `stream` are its files, and `records` what they hold."""

    def __init__(self, dialect, seed, n_events=12):
        self.dialect, self.chance = dialect, random.Random(seed)
        chance = self.chance
        self.order, self.kind = chance.choice("<>"), chance.choice([1, 2])
        self.aligns = chance.choice([(8, 8), (32, 32), (32, 64)])
        self.context = Struct({"pid": Integer(chance)}) if chance.random() < 0.5 else None
        self.payloads = {event_id: random_struct(chance, 2) for event_id in (0, 1, 30, 70000)}
        self.records, self.time = [], 1 << 40
        self.stream = b"".join(self.packet(count, n_events) for count in range(3))
        text = (self.v11_text() if dialect == V11 else self.v16_text()).encode()
        self.metadata = text if seed % 4 else self.wrap(text[:99]) + self.wrap(text[99:] + b"\0")

    def wrap(self, content, **header):
        return packet(self.dialect, content, order=self.order, compression=self.chance.choice([0, 0, 1, 2, 3]),
                      checksum=self.chance.choice([0, 0, 0, 1, 2, 3]), padding=self.chance.randrange(9), **header)

    def packet(self, count, n_events):
        out, begin = Content(HEADER_SIZE[self.dialect], self.order, *self.aligns), self.time
        for _ in range(n_events):
            self.records.append(self.event(out))
        return self.wrap(out.bytes(), begin=begin, end=self.time, count=count)

    def event(self, out):
        chance = self.chance
        event_id, payload = chance.choice(list(self.payloads.items()))
        self.time += chance.randrange(1 << (27 if self.kind == 1 else 32))
        missing = None
        if event_id > 30 or chance.random() < 0.2:
            missing = [chance.randrange(2) for _ in payload.members] if self.dialect == V16 else []
        out.header(self.kind, event_id, self.time, missing)
        record = {"ts": self.time, "name": f"e{event_id}"}
        if self.context:
            record["context"] = self.context.write(out, chance)
        record["fields"] = payload.write(out, chance)
        record["fields"].update({name: None for name, bit in zip(payload.members, missing or []) if bit})
        return record

    def v11_text(self):
        context = f"type per_section_event_ctx {{ parent = {self.context.text(V11)} }}" if self.context else ""
        return "\n".join([
            "trace { major = 1; minor = 1; }",
            *(f"type uint{size}_t {{ parent = uint{size}_t; align = {align}; }}"
              for size, align in zip((32, 64), self.aligns)),
            "type state { parent = enum; size = 8; .map = { { 0, idle }, { 1, \"at work\" } }; }",
            "type comm { parent = array; length = 4; elem_type = char; }",
            f"section {{ name = s; {context} event {{ header_type = type{self.kind};",
            "  context { event_size = false; } } }",
            *(f"event {{ name = e{event_id}; id = {event_id}; section = s; fields = {payload.text(V11)}; }}"
              for event_id, payload in self.payloads.items())])

    def v16_text(self):
        context = f"context_type = {self.context.text(V16)};" if self.context else ""
        return "\n".join([
            f'trace {{ uuid = "{UUID}"; word_size = 32; }};',
            *(f"typedef integer {{ size = {size}; align = {align}; }} uint{size}_t;"
              for size, align in zip((32, 64), self.aligns)),
            'enum <uint8_t> state { idle, "at work" = 1 ... 3 };',
            "typedef floating_point { exp_dig = 8; mant_dig = 24; } float;",
            "struct sample { unsigned long a:3; char b[2][uint8_t]; enum state c; float d; };",
            f"stream {{ id = 0; event {{ header_type = event_header_{self.kind}; {context} }}; packet {{ }}; }};",
            *(f"event {{ name = e{event_id}; id = {event_id}; stream = 0; fields = {payload.text(V16)}; }};"
              for event_id, payload in self.payloads.items())])
