#include "formats/ctf/ctf.h"

#include "formats/ctf/following/following.h"
#include "formats/ctf/loading/load.h"
#include "formats/ctf/metadata/discover.h"

/* Searching a folder may take long, so that is left to load(), which can be cancelled. */
static bool recognise(const TlInput *input)
{
    if (!input->file)
        return true;
    g_autofree char *root = tl_ctf_root_of(input);
    return !g_str_equal(input->path, "-") && g_file_test(input->path, G_FILE_TEST_IS_REGULAR) &&
           tl_ctf_is_trace_folder(root);
}

const TlFormat tl_ctf_format = {
    .recognise = recognise, .load = tl_ctf_load_traces, .follow = &tl_ctf_follow_class};
