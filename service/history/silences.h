/* Times during which nobody is told of some tables. */
#pragma once

#include "service/history/store.h"

typedef struct {
    char *pattern;   /* a glob on a table, connection or channel */
    char *partition; /* NULL for all; a day covers its hours */
    char *reason;    /* or NULL */
    char *created_by;
    int64_t ends_at;
} Silence;

/* Ends any other with the same pattern and partition, so one that has already ended lifts it. */
MUST_CHECK bool silence_add(Store *store, const Silence *silence, int64_t now, GError **error);

/* An array of Silence. One that was made under a clock that ran ahead is not in force. */
GPtrArray *silences_in_force(Store *store, int64_t now, GError **error);

/* Of those that cover the subject, the last to end; or NULL. */
const Silence *silences_find(const GPtrArray *silences, const char *subject, const char *partition);

/* When the last of those that cover the subject ends; 0 if none does. */
int64_t silences_end_for(const GPtrArray *silences, const char *subject, const char *partition);

/* Whether `partition` is `wanted` or one of its hours. A NULL `wanted` covers all. */
bool partition_label_covers(const char *wanted, const char *partition);

/* Deletes only those that a later silence shows to have ended, so a clock that runs ahead cannot end one. */
MUST_CHECK bool silences_prune(Store *store, int64_t before, GError **error);
