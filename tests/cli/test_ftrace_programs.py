"""trace.dat and the programs in it: names for addresses in user space, and the width of system calls."""
import os
import shutil
import time
import unittest

import ftrace_writer as writer
from ftrace_writer import Layout, Trace
from harness import CliTest

SOURCE = b"""#include <stdio.h>
#include <unistd.h>
void *in_library(void);
__attribute__((noinline)) void *inner(void) { return __builtin_return_address(0); }
int main(void) {
    printf("%p %p %p %p\\n", in_library(), (char *)inner + 1, inner(), __builtin_return_address(0));
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int byte; (byte = getc(maps)) != EOF;) putchar(byte);
}
"""
LIBRARY = b"""__attribute__((noinline)) static void *here(void) { return __builtin_return_address(0); }
void *in_library(void) { return here(); }
"""
PLUGINS = b"""#include <dlfcn.h>
static void *in_plugin(void) {
    void *plugin = dlopen("./first.so", RTLD_NOW);
    void *address = ((void *(*)(void))dlsym(plugin, "in_library"))();
    dlclose(plugin);
    dlopen("./second.so", RTLD_NOW);
    return address;
}
"""
NAMES = ["in_library", "inner", "main"]


@unittest.skipUnless(shutil.which("gcc"), "needs gcc")
class UserStacks(CliTest):
    def build_library(self, name, *flags, source=LIBRARY):
        self.run_program("-g", "-shared", "-fPIC", self.write("lib.c", source), *flags, "-o", name, program="gcc")

    def build(self, *flags, source=SOURCE):
        self.build_library("lib.so")
        self.run_program("-g", *flags, self.write("tool.c", source), self.folder / "lib.so", "-o", "tool",
                         program="gcc")

    def record(self, *flags, source=SOURCE, **options):
        self.build(*flags, source=source)
        return self.record_built(**options)

    def record_built(self, host=os.uname().nodename, layout=Layout(), program="tool", executed="tool", dated=True):
        """As trace-cmd would, of a real run. It has one stack, of the thread 8 in the process 7."""
        addresses, *lines = self.output(program=self.folder / "tool").splitlines()
        self.ranges = [(*words[0].split("-"), words[5]) for words in map(str.split, lines) if len(words) > 5]
        self.addresses = [int(address, 16) for address in addresses.split()]
        self.now = 10**9
        trace = Trace(layout)
        trace.options = [(writer.UNAME, f"Linux {host} 6.1.0 x86_64\0".encode()),
                         writer.address_map(7, self.folder / program, self.ranges)]
        if dated:
            trace.options.append((writer.DATE, b"%#x\0" % ((time.time_ns() - self.now) // 1000)))
        time.sleep(0.02)  # files are dated by a clock that ticks at least every 10 ms
        if executed:
            trace.add(0, self.now - 500, 7, "sched_process_exec", 7, f"./{executed}\0".encode())
        self.add_stack(trace, 1, self.now)
        return trace

    def add_stack(self, trace, cpu, moment, tid=8, pid=7):
        trace.add(cpu, moment, tid, "sched_waking", b"other", 9)
        trace.add(cpu, moment + 1, tid, "user_stack", pid, trace.pack("4L", *self.addresses))

    def names(self, trace, *options):
        """Of each stack's first frames."""
        self.path = self.write("trace.dat", trace.content())
        return [[frame.get("symbol") for frame in record["stack"][:3]]
                for record in self.records("--filter=name == sched:sched_waking", *options, self.path)]

    def notes(self):
        return self.run_program("stats", "--by=symbol", self.path).stderr.decode()

    def test_names_and_lines(self):
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "0"
        for flags, layout in ((["-no-pie"], Layout(6)), (["-pie", "-fPIE"], Layout(7, ">"))):
            trace = self.record(*flags, layout=layout)
            self.add_stack(trace, 1, self.now + 10, tid=20, pid=20)
            self.assertEqual(self.names(trace), [NAMES, [None] * 3])
            self.assertIn("main;inner;in_library 1\n", self.output("export", "--format=folded", "-o", "-", self.path))
            self.assertIn("lib.c:2", self.output("stats", "--by=line", self.path))
            self.assertEqual(self.info(self.path)["traces"][0]["cache"], "reused")

    def test_another_host_needs_symfs(self):
        trace = self.record(host="elsewhere")
        self.assertEqual(self.names(trace), [[None] * 3])
        self.assertIn("host name", self.notes())
        self.assertEqual(self.names(trace, "--symfs=/"), [NAMES])

    def test_a_rebuilt_program_names_nothing_even_in_a_later_copy(self):
        trace = self.record()
        self.assertEqual(self.names(trace), [NAMES])
        self.build()
        os.utime(self.folder / "tool", (1, 1))  # as from a package
        self.assertEqual(self.names(trace), [[None] * 3])
        self.assertIn("may have been rebuilt", self.notes())

    def test_a_library_that_is_replaced_during_the_recording_names_nothing(self):
        self.build_library("older.so", source=LIBRARY.replace(b"in_library", b"impostor"))
        trace = self.record()
        (self.folder / "older.so").rename(self.folder / "lib.so")
        self.add_stack(trace, 1, self.now + 3600 * 10**9)
        self.assertEqual(self.names(trace), [[None, "inner", "main"]] * 2)

    def test_a_file_of_another_size_names_nothing(self):
        trace = self.record()
        self.build(source=SOURCE + b"char more[9000] = {1};\n")
        self.assertEqual(self.names(trace, "--symfs=/"), [["in_library", None, None]])

    def test_without_the_date_of_the_exec_a_file_may_have_been_replaced(self):
        for options in ({"executed": None}, {"dated": False}):
            trace = self.record(**options)
            self.assertEqual(self.names(trace), [[None] * 3])
            self.assertIn("-e sched --date", self.notes())
            self.assertEqual(self.names(trace, "--symfs=/"), [NAMES])

    def test_a_deleted_program_names_nothing(self):
        self.assertEqual(self.names(self.record(program="tool (deleted)")), [[None] * 3])

    def test_a_thread_has_the_files_of_its_ancestors_exec(self):
        trace = self.record()
        for number, (parent, child) in enumerate([(7, 30), (30, 31), (1, 32)]):
            trace.add(0, self.now + number, parent, "sched_process_fork", child)
        for tid in (31, 32):
            trace.options.append(writer.address_map(tid, self.folder / "tool", self.ranges))
            self.add_stack(trace, 1, self.now + tid, tid=tid, pid=tid)
        self.assertEqual(self.names(trace), [NAMES, NAMES, [None] * 3])

    def test_an_unloaded_library_is_not_named_after_the_next_at_its_address(self):
        self.build_library("first.so")
        self.build_library("second.so", source=LIBRARY.replace(b"in_library", b"impostor"))
        trace = self.record("-ldl", source=PLUGINS + SOURCE.replace(b"in_library(),", b"in_plugin(),"))
        self.assertIn(str(self.folder / "second.so"),
                      [path for begin, end, path in self.ranges if int(begin, 16) <= self.addresses[0] < int(end, 16)])
        for options in ([], ["--symfs=/"]):
            self.assertEqual(self.names(trace, *options), [[None, "inner", "main"]])
        self.assertNotIn("second.so", self.output("stats", "--by=module", self.path))
        self.assertIn("not linked against", self.notes())

    def test_a_library_that_another_needs_is_found_by_its_soname(self):
        self.build_library("libdeep-1.2.so", "-Wl,-soname,libdeep.so.1", source=LIBRARY.replace(b"in_library", b"deep"))
        (self.folder / "libdeep.so.1").symlink_to("libdeep-1.2.so")
        self.build()
        self.build_library("lib.so", "libdeep.so.1", f"-Wl,-rpath,{self.folder}",
                           source=b"void *deep(void); void *in_library(void) { return deep(); }")
        self.assertEqual(self.names(self.record_built()), [["deep", "inner", "main"]])

    def test_a_map_is_of_one_program(self):
        trace = self.record(executed="link")
        self.assertEqual(self.names(trace), [[None] * 3])
        self.add_stack(trace, 0, self.now + 10)
        trace.add(0, self.now + 20, 7, "sched_process_exit", 7)
        trace.add(0, self.now + 30, 1, "sched_process_fork", 7)
        self.add_stack(trace, 0, self.now + 40, tid=7)
        trace.n_cpus = 3
        self.add_stack(trace, 2, self.now - 900, tid=7)
        self.assertEqual(self.names(trace), [[None] * 3, NAMES, NAMES, [None] * 3])


class Widths(CliTest):
    def calls(self, trace):
        sql = "SELECT name FROM spans ORDER BY ts"
        return self.output("query", "--format=csv", sql, self.write("trace.dat", trace.content())).splitlines()[1:]

    def test_a_program_of_32_bits_does_not_get_the_names_of_64(self):
        """3 is close in 64 bits and read in 32. 11 is munmap and execve."""
        trace = Trace()
        calls = [(0, 3, 1), (0, 11, writer.POINTER), (0, 3, 1), (0, 59, writer.POINTER), (1, 3, 0xffff0000),
                 (1, 11, 0xffff0000), (0, 3, 1), (0, 12, writer.POINTER)]
        for number, (cpu, call, argument) in enumerate(calls, 1):
            trace.enter(cpu, 100 * number, 7, call, argument)
            trace.add(calls[min(number, len(calls) - 1)][0], 100 * number + 50, 7, "sys_exit", call, 0)
        self.assertEqual(self.calls(trace),
                         ["close", "munmap", "close", "execve", "syscall 3", "syscall 11", "close", "brk"])

    def test_a_stack_tells_32_bits(self):
        trace = Trace()
        trace.enter(0, 100, 7, 3, 1)
        trace.add(0, 110, 7, "user_stack", 7, trace.pack("LL", 0xf7f00549, 0))
        trace.add(0, 150, 7, "sys_exit", 3, 0)
        self.assertEqual(self.calls(trace), ["read"])
