#include "base/atomic-file.h"
#include "support/fixtures.h"
#include "support/suite.h"

#include <sys/stat.h>
#include <unistd.h>

static TlAtomicFile *start_writing(const char *path)
{
    TlAtomicFile *file = tl_atomic_file_new(path, NULL);
    ck_assert(file && tl_sink_write(tl_atomic_file_sink(file), "new", 3, NULL));
    return file;
}

static void assert_content(const char *path, const char *expected)
{
    g_autofree char *content = NULL;
    ck_assert(g_file_get_contents(path, &content, NULL, NULL));
    ck_assert_str_eq(content, expected);
}

START_TEST(test_commit_replaces_the_target_of_a_link)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_scratch_write(scratch, "file", "old", 3);
    const char *link = tl_scratch_path(scratch, "link");
    ck_assert(chmod(path, 0640) == 0 && symlink(path, link) == 0);

    g_autoptr(TlAtomicFile) file = start_writing(link);
    assert_content(path, "old");
    ck_assert(tl_atomic_file_commit(file, NULL));
    assert_content(path, "new");
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0640);
}
END_TEST

START_TEST(test_no_commit_leaves_nothing)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    tl_atomic_file_free(start_writing(tl_scratch_path(scratch, "file")));
    g_autoptr(GDir) folder = g_dir_open(tl_scratch_path(scratch, "."), 0, NULL);
    ck_assert_ptr_null(g_dir_read_name(folder));
}
END_TEST

START_TEST(test_a_pipe_is_written_directly)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
    g_autoptr(TlAtomicFile) file = start_writing(path);
    ck_assert(tl_atomic_file_commit(file, NULL));
    char content[4] = "";
    ck_assert_int_eq(read(ends[0], content, 3), 3);
    ck_assert_str_eq(content, "new");
    close(ends[0]);
    close(ends[1]);
}
END_TEST

START_TEST(test_missing_folder)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(tl_atomic_file_new(tl_scratch_path(scratch, "no/file"), &error));
    ck_assert(g_str_has_suffix(error->message, "no/file: No such file or directory."));
}
END_TEST

TL_TEST_MAIN("atomic-file", test_commit_replaces_the_target_of_a_link, test_no_commit_leaves_nothing,
             test_a_pipe_is_written_directly, test_missing_folder)
