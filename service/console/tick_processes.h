/* `serve --tick`: runs `odsrecon tick` as cron would, so that no check shares the server's memory or its fate. */
#pragma once

#include "common/error.h"

typedef struct TickProcesses TickProcesses;

/* `options` follow `tick` on its command line. Starts nothing yet. */
TickProcesses *tick_processes_new(char *const *options, GError **error);

/* Call it several times a second. It reaps the ticks that have ended, and starts one at first and in each new minute.
 */
void tick_processes_poll(TickProcesses *ticks);

/* Sends each SIGTERM. */
void tick_processes_interrupt(TickProcesses *ticks);

/* Waits for them, and kills any that takes too long. */
void tick_processes_free(TickProcesses *ticks);
