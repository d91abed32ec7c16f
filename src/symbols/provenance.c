#include "symbols/provenance.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND INT64_C(1000000000)

/* The scheduler's clock, which perf uses, may be behind the raw monotonic one by this and by 0.1%. */
#define CLOCK_SLACK (NS_PER_SECOND / 20)

#define ADVICE                                                                                           \
    " The trace has no build id to check it by. Copy the file that ran to the same path under a folder " \
    "DIR and give --symfs=DIR, or give --symfs=/ if this is the same program."
#define WRITTEN_LATER \
    "No symbols: the file was written after it was recorded, so it may have been rebuilt." ADVICE

static int64_t nanoseconds(struct statx_timestamp time)
{
    return CLAMP(time.tv_sec, 0, INT64_MAX / NS_PER_SECOND - 1) * NS_PER_SECOND + time.tv_nsec;
}

static uint32_t read_generation(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return 0;
    uint32_t answer[2] = {0}; /* the request is declared with a long, but file systems write an int */
    bool is_known = ioctl(descriptor, FS_IOC_GETVERSION, answer) == 0;
    close(descriptor);
    return is_known ? answer[0] : 0;
}

TlFileStamp tl_file_stamp(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 || !S_ISREG(status.stx_mode))
        return (TlFileStamp){0};
    return (TlFileStamp){
        .inode = {status.stx_dev_major, status.stx_dev_minor, status.stx_ino, read_generation(path)},
        .created = status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0,
        /* Writing sets both times. An archive may set the first to anything, and chmod sets the second. */
        .written = MIN(nanoseconds(status.stx_mtime), nanoseconds(status.stx_ctime)),
        .changed = nanoseconds(status.stx_ctime),
    };
}

void tl_provenance_set_times(TlProvenance *provenance, const char *path)
{
    TlFileStamp stamp = tl_file_stamp(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    provenance->began = stamp.created;
    provenance->ended = stamp.inode.number != 0 ? stamp.written : g_get_real_time() * 1000;
}

/* An earlier boot, or a suspension since, only means that the recording ended even earlier. */
void tl_provenance_set_last_record(TlProvenance *provenance, int64_t wall_time, int64_t uptime)
{
    provenance->last_wall_time = wall_time;
    provenance->last_uptime = uptime;
    struct timespec now;
    if (uptime <= 0 || clock_gettime(CLOCK_MONOTONIC_RAW, &now) != 0)
        return;
    int64_t own_uptime = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
    int64_t booted = g_get_real_time() * 1000 - own_uptime;
    provenance->ended_if_here = booted + MIN(uptime, own_uptime) + uptime / 1000 + CLOCK_SLACK;
}

bool tl_provenance_is_other_host(const TlProvenance *provenance)
{
    struct utsname own;
    const char *host = provenance->host;
    return host && uname(&own) == 0 && strcmp(host, own.nodename) != 0;
}

static bool is_other_inode(const TlProvenance *provenance, const TlInode *recorded, const TlInode *found)
{
    /* On btrfs and overlayfs, stat() gives another device than perf, and may set an inode's high bits. */
    bool is_same_device = recorded->major == found->major && recorded->minor == found->minor;
    if (recorded->number == 0 || found->number == 0 || (!provenance->host && !is_same_device))
        return false;
    /* A linker's new file often gets the number of the old one, but not its generation. Where perf does not
     * know the generation, it writes 0 or 1. */
    bool has_generations = is_same_device && recorded->generation > 1 && found->generation != 0;
    bool differs = (uint32_t)recorded->number != (uint32_t)found->number ||
                   (has_generations && recorded->generation != found->generation);
    return differs && !tl_provenance_is_other_host(provenance);
}

/* `perf inject --jit` writes these after the recording. */
static bool is_injected(const TlMapping *mapping)
{
    const char *name = mapping->path ? strrchr(mapping->path, '/') : NULL;
    return name && g_str_has_prefix(name, "/jitted-");
}

/* The latest that the file can have been mapped, or 0. */
static int64_t mapped_by(const TlProvenance *provenance, const TlFileStamp *file, const TlMapping *mapping)
{
    if (!mapping || is_injected(mapping))
        return provenance->ended;
    if (mapping->wall_time > 0)
        return mapping->wall_time;
    int64_t told = provenance->last_wall_time;
    const TlInode *inode = &mapping->inode;
    bool is_here = inode->number != 0 && (uint32_t)inode->number == (uint32_t)file->inode.number &&
                   !tl_provenance_is_other_host(provenance);
    /* If the very file that was mapped is younger than the estimate, the clocks do not agree. */
    bool is_refuted = inode->generation > 1 && inode->generation == file->inode.generation &&
                      file->created > provenance->ended_if_here;
    if (told <= 0 && is_here && !is_refuted)
        told = provenance->ended_if_here;
    return told > 0 && (provenance->ended <= 0 || told < provenance->ended) ? told : provenance->ended;
}

/* Only its path is known, so nothing may have happened to it since it was mapped. */
static const char *object_to_bare_path(const TlProvenance *provenance, const TlFileStamp *file,
                                       const TlMapping *mapping)
{
    if (!provenance->host || tl_provenance_is_other_host(provenance))
        return "No symbols: the trace was not recorded under this host name, so the file here may be "
               "another." ADVICE;
    if (mapping->wall_time <= 0)
        return "No symbols: the trace does not tell when the program started, so the file may have been "
               "replaced since. Record its start with `-e sched --date`." ADVICE;
    return file->changed > mapping->wall_time ? WRITTEN_LATER : NULL;
}

const char *tl_provenance_objection(const TlProvenance *provenance, const TlFileStamp *file,
                                    const TlMapping *mapping)
{
    if (mapping && mapping->kind == TL_MAPPING_WHOLE_FILE)
        return file->inode.number != 0 ? object_to_bare_path(provenance, file, mapping) : NULL;
    int64_t in_use = mapped_by(provenance, file, mapping);
    if (in_use > 0 && file->written > in_use)
        return WRITTEN_LATER;
    if (mapping && is_other_inode(provenance, &mapping->inode, &file->inode))
        return "No symbols: the file at this path is not the one that was recorded, so it may have been "
               "rebuilt or replaced." ADVICE;
    return NULL;
}
