/* One alert in words. Every string is a line that text_line() has passed. */
#pragma once

#include "alerting/channel.h"

typedef struct {
    char *headline;     /* how bad, which table and partition, and what is wrong */
    char *summary;      /* the headline with figures, cause and owner: its line in a group */
    GPtrArray *details; /* lines, the most telling first */
    GPtrArray *closing; /* the lines that must not be cut: owner and commands */
    char *command;      /* what to run next; NULL for a recovery, a text or a test */
} Wording;

Wording *wording_new(const Alert *alert, Language language, const char *config_path);
void wording_free(Wording *wording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wording, wording_free)
