/* Moves a scene on to later snapshots of its traces, so that what the user looks at holds still. */
#pragma once

#include "scene/scene.h"

/* What a scene shows of the later snapshots. */
typedef struct {
    TlContent *content;
    TlAnalyses *analyses;
    TlCriticalPath *path; /* these two may be NULL */
    TlTrail *trail;
} TlAdvance;

/* Keeps references to them. The tracks keep their order unless `reranks`, and the one at the top its place.
 * The viewport stays where it is, or goes on showing everything. */
void tl_scene_advance(TlScene *scene, const TlAdvance *advance, bool reranks);

/* Shows the last `span` nanoseconds, or everything if there is less or `span` is 0. */
void tl_scene_show_newest(TlScene *scene, double span);
