#include "formats/ftrace/recording.h"

TlFtraceRecording *tl_ftrace_recording_new(TlMappedFile *file)
{
    TlFtraceRecording *recording = g_new0(TlFtraceRecording, 1);
    recording->file = tl_mapped_file_ref(file);
    recording->sections = g_ptr_array_new_with_free_func(g_free);
    recording->instances = g_ptr_array_new();
    recording->streams = g_array_new(FALSE, FALSE, sizeof(TlFtraceStream));
    recording->kinds = g_array_new(FALSE, FALSE, sizeof(TlFtraceKind));
    recording->copy_types = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    recording->address_maps = g_ptr_array_new();
    recording->programs = g_array_new(FALSE, FALSE, sizeof(TlFtraceProgram));
    return recording;
}

void tl_ftrace_recording_free(void *data)
{
    TlFtraceRecording *recording = data;
    g_clear_pointer(&recording->symbols, tl_ftrace_symbols_free);
    g_clear_pointer(&recording->data, tl_linux_tracing_data_free);
    g_clear_pointer(&recording->inflated, tl_mapped_file_unref);
    tl_symbols_free(recording->user_symbols);
    g_array_unref(recording->programs);
    g_ptr_array_unref(recording->address_maps);
    g_array_unref(recording->copy_types);
    g_array_unref(recording->kinds);
    g_array_unref(recording->streams);
    g_ptr_array_unref(recording->instances);
    g_ptr_array_unref(recording->sections);
    tl_arena_clear(&recording->arena);
    tl_mapped_file_unref(recording->file);
    g_free(recording);
}

void tl_ftrace_report_damage(const TlFtraceRecording *recording, TlReport *report, uint64_t offset,
                             const char *message)
{
    tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, tl_mapped_file_name(recording->file),
                         (int64_t)MIN(offset, tl_mapped_file_bytes(recording->file).size), "%s", message);
}
