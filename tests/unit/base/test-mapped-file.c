#include "base/mapped-file.h"
#include "support/fixtures.h"
#include "support/suite.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE ((size_t)1 << 18)

/* It is dated long ago, so that a write changes its time however coarse the clock is. */
static const char *write_ones(TlScratch *scratch, const char *name)
{
    g_autofree uint8_t *bytes = g_malloc(SIZE);
    memset(bytes, 1, SIZE);
    const char *path = tl_scratch_write(scratch, name, bytes, SIZE);
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[2]){{1000, 0}, {1000, 0}}, 0), 0);
    return path;
}

static void write_at(const char *path, size_t offset)
{
    int descriptor = open(path, O_WRONLY);
    ck_assert_int_eq(pwrite(descriptor, "new", 3, (off_t)offset), 3);
    close(descriptor);
}

static size_t sum(TlBytes bytes)
{
    size_t total = 0;
    for (size_t i = 0; i < bytes.size; i++)
        total += bytes.data[i];
    return total;
}

START_TEST(what_is_cut_off_reads_as_zeros)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_ones(scratch, "cut");
    g_autoptr(TlMappedFile) other = tl_mapped_file_open(write_ones(scratch, "other"), NULL);
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, NULL);
    ck_assert_int_eq(truncate(path, 1000), 0);
    tl_mapped_file_will_read(file, 0, SIZE);
    ck_assert_uint_eq(sum(tl_mapped_file_bytes(file)), 1000);
    g_autoptr(GError) error = NULL;
    ck_assert(!tl_mapped_file_check(file, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "cut changed while it was being read"));
    ck_assert_uint_eq(sum(tl_mapped_file_bytes(other)), SIZE);
    ck_assert(tl_mapped_file_check(other, NULL));
}

START_TEST(lost_pages_are_noticed_without_the_path)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_ones(scratch, "old");
    const char *moved = tl_scratch_path(scratch, "moved");
    TlMappedFile *file = tl_mapped_file_open_writable_copy(path, NULL);
    ck_assert_int_eq(rename(path, moved), 0);
    ck_assert_int_eq(tl_mapped_file_change(file), TL_FILE_UNCHANGED);
    ck_assert_int_eq(truncate(moved, 0), 0);
    ck_assert_uint_eq(sum(tl_mapped_file_bytes(file)), 0);
    ((uint8_t *)tl_mapped_file_bytes(file).data)[SIZE / 2] = 7;
    ck_assert_uint_eq(sum(tl_mapped_file_bytes(file)), 7);
    ck_assert_int_eq(tl_mapped_file_change(file), TL_FILE_UNREADABLE);
    ck_assert(!tl_mapped_file_check(file, NULL));
    tl_mapped_file_unref(file);

    g_autoptr(TlMappedFile) next = tl_mapped_file_open(write_ones(scratch, "next"), NULL);
    ck_assert_int_eq(tl_mapped_file_change(next), TL_FILE_UNCHANGED);
}

START_TEST(growing_and_replacing_leave_the_bytes_good)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_ones(scratch, "file");
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, NULL);
    write_at(path, SIZE);
    ck_assert_int_eq(tl_mapped_file_change(file), TL_FILE_GROWN);
    ck_assert(tl_mapped_file_check(file, NULL));
    ck_assert_int_eq(rename(write_ones(scratch, "another"), path), 0);
    ck_assert_int_eq(tl_mapped_file_change(file), TL_FILE_REPLACED);
    ck_assert(tl_mapped_file_check(file, NULL));
}

START_TEST(writing_in_place_is_noticed)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_ones(scratch, "same size");
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, NULL);
    write_at(path, SIZE / 2);
    ck_assert_int_eq(tl_mapped_file_change(file), TL_FILE_OVERWRITTEN);

    path = write_ones(scratch, "longer");
    g_autoptr(TlMappedFile) longer = tl_mapped_file_open(path, NULL);
    write_at(path, SIZE - 1);
    ck_assert_int_eq(tl_mapped_file_change(longer), TL_FILE_OVERWRITTEN);
}

static void leave(int number G_GNUC_UNUSED)
{
    _exit(SIGBUS);
}

static void fault_outside(const char *path)
{
    signal(SIGBUS, leave);
    g_autoptr(TlMappedFile) guarded = tl_mapped_file_open(path, NULL);
    const uint8_t *unguarded = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
    _exit(truncate(path, 0) == 0 && sum((TlBytes){unguarded, SIZE}) == 0);
}

START_TEST(other_faults_go_to_the_earlier_handler)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_ones(scratch, "file");
    pid_t child = fork();
    if (child == 0)
        fault_outside(path);
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), SIGBUS);
}

TL_TEST_MAIN("mapped file", what_is_cut_off_reads_as_zeros, lost_pages_are_noticed_without_the_path,
             growing_and_replacing_leave_the_bytes_good, writing_in_place_is_noticed,
             other_faults_go_to_the_earlier_handler)
