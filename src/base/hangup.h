/* Closing a terminal sends SIGHUP to the programs in it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* True under nohup. The program must then outlive its terminal, and so must not catch the signal. */
static inline bool tl_hangup_is_ignored(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}
