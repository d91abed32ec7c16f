"""Writes small trace.dat files in every layout, for the tests and as seeds for fuzzing."""
import struct
import subprocess
import zlib
from typing import NamedTuple

DATE, BUFFER, CLOCK, UNAME, OFFSET, CPU_COUNT, TIME_SHIFT, TSC_TO_NS, FIRST_PART = 1, 3, 4, 5, 7, 8, 12, 14, 16
ADDRESS_MAP = 10
PADDING, TIME_EXTENSION, ABSOLUTE_TIME = 29, 30, 31
HARD, SOFT = 0x08, 0x10
CLONE_THREAD = 0x10000
POINTER = 0x7ffc00001000


class Layout(NamedTuple):
    version: int = 7
    order: str = "<"
    long_size: int = 8
    codec: str = "none"


LAYOUTS = [Layout(6), Layout(6, ">", 4), Layout(), Layout(7, ">"), Layout(7, "<", 4, "zstd"),
           Layout(7, ">", 8, "zlib")]

# A field's code is that of `struct`, with l and L for the kernel's long, and * for the rest of the payload.
EVENTS = {
    "ftrace:print": ({"unsigned long ip": "L", "char buf[]": "*"}, '"%ps: %s", (void *)REC->ip, REC->buf'),
    "ftrace:bprint": ({"unsigned long ip": "L", "const char * fmt": "L", "u32 buf[]": "*"},
                      '"%ps: %s", (void *)REC->ip, REC->fmt'),
    "ftrace:bputs": ({"unsigned long ip": "L", "const char * str": "L"}, '"%ps: %s", (void *)REC->ip, REC->str'),
    "ftrace:function": ({"unsigned long ip": "L", "unsigned long parent_ip": "L"},
                        '" %ps <-- %ps", (void *)REC->ip, (void *)REC->parent_ip'),
    "ftrace:funcgraph_entry": ({"unsigned long func": "L", "int depth": "i"}, '"--> %lx", REC->func'),
    "ftrace:funcgraph_exit": ({"unsigned long func": "L", "int depth": "i"}, '"<-- %lx", REC->func'),
    "ftrace:kernel_stack": ({"int size": "l", "unsigned long caller[]": "*"}, '"%d", REC->size'),
    "ftrace:user_stack": ({"unsigned int tgid": "L", "unsigned long caller[]": "*"}, '"%d", REC->tgid'),
    "sched:sched_switch": (
        {"char prev_comm[16]": "16s", "pid_t prev_pid": "i", "int prev_prio": "i", "long prev_state": "l",
         "char next_comm[16]": "16s", "pid_t next_pid": "i", "int next_prio": "i"},
        '"%s %s ==> %s", REC->prev_comm, REC->prev_state ? __print_flags(REC->prev_state, "|", { 1, "S" }, '
        '{ 2, "D" }) : "R", REC->next_comm'),
    "sched:sched_waking": ({"char comm[16]": "16s", "pid_t pid": "i"}, '"comm=%s pid=%d", REC->comm, REC->pid'),
    "sched:sched_process_fork": ({"pid_t child_pid": "i"}, '"child_pid=%d", REC->child_pid'),
    "sched:sched_process_exec": ({"pid_t pid": "i", "char filename[]": "*"}, '"filename=%s", REC->filename'),
    "sched:sched_process_exit": ({"pid_t pid": "i"}, '"pid=%d", REC->pid'),
    "task:task_newtask": ({"pid_t pid": "l", "unsigned long clone_flags": "L"}, '"pid=%d", REC->pid'),
    "task:task_rename": ({"pid_t pid": "i", "char newcomm[16]": "16s"}, '"newcomm=%s", REC->newcomm'),
    "raw_syscalls:sys_enter": ({"long id": "l", "unsigned long args[1]": "L"}, '"NR %ld", REC->id'),
    "raw_syscalls:sys_exit": ({"long id": "l", "long ret": "l"}, '"NR %ld = %ld", REC->id, REC->ret'),
    "irq:softirq_entry": ({"unsigned int vec": "I"}, '"vec=%u", REC->vec'),
    "irq:softirq_exit": ({"unsigned int vec": "I"}, '"vec=%u", REC->vec'),
}
COMMON = {"unsigned short common_type": "H", "unsigned char common_flags": "B",
          "unsigned char common_preempt_count": "B", "int common_pid": "i"}
# trace-cmd takes the id after the last of ftrace's own for blktrace, so the others keep away from it.
IDS = {name.partition(":")[2]: number if name.startswith("ftrace:") else 300 + number
       for number, name in enumerate(EVENTS, 1)}
CODES = {name.partition(":")[2]: "".join(fields.values()) for name, (fields, _) in EVENTS.items()}
FUNCTIONS = {name: 0xc0100000 + 0x100 * number for number, name in enumerate(
    ["tracing_mark_write", "schedule", "pipe_read", "vfs_read", "try_to_wake_up", "net_rx_action", "_etext"])}
STRINGS = {0xc0800000: r"%s took %d of %llu, %#lx in %ps\n", 0xc0800100: r'say \"hi\"\n',
           0xc0800200: r"%c%hd|%*d|%pI4|%d"}


class Trace:
    def __init__(self, layout=Layout(), page_size=4096):
        self.layout, self.page_size = layout, page_size
        self.n_cpus = 2
        self.options = [(UNAME, b"Linux example 6.1.0 " + (b"x86_64\0" if layout.long_size == 8 else b"i686\0"))]
        self.clocks = {"": "local"}
        # Older releases of trace-cmd leave the option empty. Release 3.1 then reads a clock from unset memory.
        self.has_empty_clock_option = False
        self.pages = {}  # lists of [time, time of the last event, records, lost], by instance and CPU
        self.used = set()

    def pack(self, codes, *values):
        if self.layout.long_size == 8:
            codes = codes.replace("l", "q").replace("L", "Q")
        return struct.pack(self.layout.order + codes, *values)

    def record(self, kind, delta, rest):
        return self.pack("I", kind << 27 | delta if self.layout.order == ">" else delta << 5 | kind) + rest

    def add(self, cpu, time, tid, name, *values, flags=0, instance="", lost=None, before=None):
        """`lost` events precede it, 0 for an unknown number. `before` is a record that is no event."""
        self.used.add(name)
        self.clocks.setdefault(instance, "local")
        codes = CODES[name]
        rest = values[-1] if codes.endswith("*") else b""
        payload = self.pack("HBBi" + codes.rstrip("*"), IDS[name], flags, 0, tid,
                            *(values[:-1] if codes.endswith("*") else values)) + rest
        payload += bytes(-len(payload) % 4)
        pages = self.pages.setdefault((instance, cpu), [])
        if not pages or lost is not None or len(pages[-1][2]) + len(payload) + 48 > self.page_size:
            pages.append([time, time, b"", lost])
        page = pages[-1]
        delta = time - page[1]
        if before == PADDING:
            page[2] += self.record(PADDING, 1, self.pack("I4x", 8))
            delta -= 1
        if before == ABSOLUTE_TIME or delta >> 27:
            kind, wide = (ABSOLUTE_TIME, time) if before == ABSOLUTE_TIME else (TIME_EXTENSION, delta)
            page[2] += self.record(kind, wide % 2**27, self.pack("I", wide >> 27))
            delta = 0
        if len(payload) > 112:
            page[2] += self.record(0, delta, self.pack("I", len(payload) + 4) + payload)
        else:
            page[2] += self.record(len(payload) // 4, delta, payload)
        page[1] = time

    def mark(self, cpu, time, tid, text, **options):
        self.add(cpu, time, tid, "print", FUNCTIONS["tracing_mark_write"], text.encode() + b"\n\0", **options)

    def enter(self, cpu, time, tid, call, argument=POINTER, **options):
        self.add(cpu, time, tid, "sys_enter", call, argument % 256**self.layout.long_size, **options)

    def switch(self, cpu, time, previous, state, following, **options):
        """The threads are (name, tid)."""
        self.add(cpu, time, previous[1], "sched_switch", *previous, 120, state, *following, 120, **options)

    def stack(self, cpu, time, tid, names, **options):
        addresses = [FUNCTIONS[name] + 0x10 for name in names]
        self.add(cpu, time, tid, "kernel_stack", len(names), self.pack("L" * len(names), *addresses), **options)

    def time_shift(self, interpolates, cpus):
        """Each CPU has a list of (time, offset, scaling, fraction bits)."""
        def column(samples, number):
            return b"".join(self.pack("q", sample[number]) for sample in samples)

        body = b"".join(self.pack("I", len(samples)) + b"".join(column(samples, i) for i in range(3))
                        for samples in cpus)
        fractions = b"".join(column(samples, 3) for samples in cpus)
        return TIME_SHIFT, self.pack("QII", 1, interpolates, len(cpus)) + body + fractions

    def sized(self, code, text):
        return self.pack(code, len(text)) + text.encode()

    def format(self, name):
        fields, print_format = EVENTS[name]
        lines, offset = [], 0
        for declaration, code in {**COMMON, **fields}.items():
            size = 0 if code == "*" else len(self.pack(code, b"" if "s" in code else 0))
            lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{int(code in 'il')};\n")
            offset += size
        lines.insert(len(COMMON), "\n")
        name = name.partition(":")[2]
        return self.sized("Q", f"name: {name}\nID: {IDS[name]}\nformat:\n{''.join(lines)}\nprint fmt: {print_format}\n")

    def parts(self):
        size = self.layout.long_size
        page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{size};\tsigned:1;\n"
                "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                f"\tfield: char data;\toffset:{8 + size};\tsize:{self.page_size - 8 - size};\tsigned:0;\n")
        names = [name for name in EVENTS if name.partition(":")[2] in self.used]
        own = [self.format(name) for name in names if name.startswith("ftrace:")]
        others = [name.partition(":")[0].encode() + b"\0" + self.pack("I", 1) + self.format(name)
                  for name in names if not name.startswith("ftrace:")]
        return [b"header_page\0" + self.sized("Q", page) + b"header_event\0" + self.sized("Q", "#\n"),
                self.pack("I", len(own)) + b"".join(own),
                self.pack("I", len(others)) + b"".join(others),
                self.sized("I", "".join(f"{address:x} T {name}\n" for name, address in FUNCTIONS.items())),
                self.sized("I", "".join(f'{address:#x} : "{text}"\n' for address, text in STRINGS.items())),
                self.sized("Q", "7 server\n8 listed helper\n")]

    def pages_of(self, instance, cpu):
        for time, _, records, lost in self.pages.get((instance, cpu), []):
            flags = 0 if lost is None else 3 << 30 if lost else 1 << 31
            page = self.pack("QL", time, flags | len(records)) + records + self.pack("L", lost or 0)
            yield page.ljust(self.page_size, b"\0")

    def option(self, number, data):
        return self.pack("HI", number, len(data)) + data

    def block(self, data):
        packed = zlib.compress(data) if self.layout.codec == "zlib" else subprocess.run(
            ["zstd", "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout
        return self.pack("II", len(packed), len(data)) + packed

    def append_streams(self, out, instance):
        """Returns the offset and the size of each CPU's."""
        places = []
        for cpu in range(self.n_cpus):
            pages = list(self.pages_of(instance, cpu))
            count = b""
            if self.layout.codec != "none" and pages:
                count, pages = self.pack("I", len(pages)), [self.block(page) for page in pages]
            out += bytes(-len(out) % self.page_size)
            places.append(self.pack("QQ", len(out), sum(map(len, pages))))
            out += count + b"".join(pages)
        return places

    def append_version_6(self, out):
        out += b"".join(self.parts()) + self.pack("I", self.n_cpus) + b"options  \0"
        choices = "" if self.has_empty_clock_option else f"[{self.clocks['']}] counter\n\0"
        out += b"".join(self.option(*option) for option in [*self.options, (CLOCK, choices.encode())])
        pointers = {}
        for instance in list(self.clocks)[1:]:
            pointers[instance] = len(out) + 6
            out += self.option(BUFFER, bytes(8) + instance.encode() + b"\0")
        out += bytes(2)
        for instance, clock in self.clocks.items():
            if instance:
                out[pointers[instance]:pointers[instance] + 8] = self.pack("Q", len(out))
            out += b"flyrecord\0"
            table = slice(len(out), len(out) + 16 * self.n_cpus)
            out += bytes(16 * self.n_cpus) + self.sized("Q", f"[{clock}] counter\n")
            out[table] = b"".join(self.append_streams(out, instance))

    def append_version_7(self, out):
        compressed = self.layout.codec != "none"
        out += self.layout.codec.encode() + b"\0001\0"
        pointer = len(out)
        out += bytes(8)

        def append_options(options):
            nonlocal pointer
            out[pointer:pointer + 8] = self.pack("Q", len(out))
            body = b"".join(self.option(*option) for option in [*options, (0, bytes(8))])
            out.extend(self.pack("HHIQ", 0, 0, 0, len(body)) + body)
            pointer = len(out) - 8

        options = [*self.options, (CPU_COUNT, self.pack("I", self.n_cpus))]
        for number, part in enumerate(self.parts(), FIRST_PART):
            options.append((number, self.pack("Q", len(out))))
            part = self.block(part) if compressed else part
            out += self.pack("HHIQ", number, compressed, 0, len(part)) + part
        append_options(options)
        buffers = []
        for instance, clock in self.clocks.items():
            start = len(out)
            out += bytes(16)
            cpus = [self.pack("I", cpu) + place for cpu, place in enumerate(self.append_streams(out, instance))
                    if (instance, cpu) in self.pages]
            out[start:start + 16] = self.pack("HHIQ", BUFFER, compressed, 0, len(out) - start - 16)
            buffers.append((BUFFER, self.pack("Q", start) + f"{instance}\0{clock}\0".encode() +
                            self.pack("II", self.page_size, len(cpus)) + b"".join(cpus)))
        append_options(buffers)

    def content(self):
        out = bytearray(b"\x17\x08Dtracing%d\0" % self.layout.version)
        out += self.pack("BBI", self.layout.order == ">", self.layout.long_size, self.page_size)
        (self.append_version_6 if self.layout.version == 6 else self.append_version_7)(out)
        return bytes(out)


def address_map(pid, program, ranges):
    """The option that --proc-map writes. Each range is a start and an end in hex, and a path."""
    lines = [f"{pid:x} {len(ranges):x} {program}", *map(" ".join, ranges)]
    return ADDRESS_MAP, "".join(f"{line}\n" for line in lines).encode() + b"\0"


SERVER, CLIENT, IDLE = (b"server", 7), (b"client", 9), (b"swapper/0", 0)


def add_scheduling(trace):
    """The server reads, sleeps for 3,000 ns until a packet comes, and waits 500 ns for its CPU."""
    read = 0 if trace.layout.long_size == 8 else 3
    trace.switch(0, 1000, IDLE, 0, SERVER)
    trace.enter(0, 1500, 7, read)
    trace.switch(0, 2000, SERVER, 1, IDLE)
    trace.stack(0, 2010, 7, ["schedule", "pipe_read", "vfs_read"])
    trace.add(0, 2020, 7, "user_stack", 7, trace.pack("LL", 0x401000, 0))
    trace.switch(1, 1200, IDLE, 0, CLIENT)
    trace.add(1, 4000, 9, "softirq_entry", 3, flags=SOFT)
    trace.add(1, 5000, 9, "sched_waking", *SERVER, flags=SOFT, before=PADDING)
    trace.mark(1, 5010, 9, "an interrupt comes between", flags=HARD)
    trace.stack(1, 5020, 9, ["try_to_wake_up", "net_rx_action"], flags=SOFT)
    trace.add(1, 5200, 9, "softirq_exit", 3, flags=SOFT)
    trace.switch(0, 5500, IDLE, 0, SERVER, before=ABSOLUTE_TIME)
    trace.add(0, 6000, 7, "sys_exit", read, 512)
    trace.switch(0, 7000, SERVER, 1, IDLE)
    trace.switch(1, 7000, CLIENT, 2, IDLE)


def add_messages(trace):
    formats = list(STRINGS)
    here = FUNCTIONS["vfs_read"]
    trace.add(0, 1000, 7, "bprint", here, formats[0], b"disk\0\0\0\0" + trace.pack("iQLL", -3, 2**40, 255, here))
    trace.add(0, 1100, 7, "bputs", here, formats[1])
    trace.mark(0, 1200, 7, "long " * 30)
    trace.mark(0, 2000, 7, "B|7|frame")
    trace.mark(0, 2100, 7, "B|7|draw|all")
    trace.mark(0, 2200, 7, "S|7|fetch|41")
    trace.mark(0, 2300, 7, "C|7|queue|5")
    trace.mark(0, 2400, 7, "E")
    trace.mark(1, 2500, 8, "C|7|queue|2")
    trace.mark(1, 2600, 8, "Everything else is text")
    trace.mark(1, 2900, 8, "F|7|fetch|41")
    trace.mark(1, 3000, 7, "E|7")
    trace.mark(1, 5_000_000_000, 8, "after a long time")


def add_functions(trace):
    trace.add(0, 1000, 7, "funcgraph_entry", FUNCTIONS["vfs_read"], 0)
    trace.add(0, 1100, 7, "funcgraph_entry", FUNCTIONS["pipe_read"], 1)
    trace.add(0, 1200, 7, "function", FUNCTIONS["schedule"], FUNCTIONS["pipe_read"] + 0x20)
    trace.add(1, 1700, 7, "funcgraph_exit", FUNCTIONS["pipe_read"], 1)
    trace.add(1, 2000, 7, "funcgraph_exit", FUNCTIONS["vfs_read"], 0)
