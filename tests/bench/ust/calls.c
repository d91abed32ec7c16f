/* calls EVENTS: one thread enters and leaves functions that often. Build it with -finstrument-functions. */
#include <stdio.h>
#include <stdlib.h>

#define MAX_DEPTH 12

typedef struct {
    long long events_left;
    unsigned random;
} Work;

static unsigned pick(Work *work, unsigned limit)
{
    work->events_left -= 2;
    work->random = work->random * 1664525U + 1013904223U;
    return (work->random >> 16) % limit;
}

static void parse_list(Work *work, unsigned depth);

static void parse_item(Work *work, unsigned depth)
{
    work->events_left -= 2;
    if (depth < MAX_DEPTH && pick(work, 3) == 0)
        parse_list(work, depth + 1);
}

static void parse_list(Work *work, unsigned depth)
{
    work->events_left -= 2;
    for (unsigned left = 1 + pick(work, 5); left > 0; left--)
        parse_item(work, depth);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: calls EVENTS\n", stderr);
        return 2;
    }
    Work work = {strtoll(argv[1], NULL, 10), 1};
    while (work.events_left > 0)
        parse_list(&work, 0);
    return 0;
}
