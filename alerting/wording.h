/* One alert in words. Every string but a URL is a line that text_line() has passed. */
#pragma once

#include "alerting/phrases.h"

enum { WORDING_NAME_BYTES = 160, WORDING_LINE_BYTES = 480 };

typedef struct {
    char *headline;     /* how bad, which table and partition, and what is wrong */
    char *summary;      /* the headline with figures, cause and owner: its line in a group */
    char *tables;       /* the line of `details` that names the physical tables; or NULL */
    GPtrArray *details; /* lines, the most telling first */
    GPtrArray *closing; /* the lines that must not be cut: owner and commands */
    GPtrArray *links;   /* Field: a label and a URL */
    char *command;      /* what to run next; NULL for a recovery, a text or a test */
} Wording;

Wording *wording_new(const Alert *alert, Language language, const char *config_path);
Wording *wording_new_empty(void);
void wording_free(Wording *wording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wording, wording_free)

void wording_add_line(GPtrArray *lines, Language language, Phrase phrase, const char *first, const char *second);
