/* The `watched_tables` table: a line for each table that was ever checked, scheduled or found by a glob. */
#pragma once

#include "checks/model/partition.h"
#include "service/history/store.h"

typedef struct {
    int64_t check_count;
    char newest_partition[PARTITION_LABEL_SIZE]; /* that was checked; empty if none was */
} WatchedTable;

MUST_CHECK bool watched_read(Store *store, const char *table, WatchedTable *watched, GError **error);

/* The same as a statement to send with others, and what its rows say. */
void watched_ask(GArray *statements, const char *table);
WatchedTable watched_from_rows(const Rows *rows);

/*
 * Counts a check, once its partition's state is written. `current` is the partition that the present falls in. A later
 * one comes of a mistyped date or a wrong clock, so it never becomes the newest, and is replaced if it already is.
 */
MUST_CHECK bool watched_count_check(Store *store, const char *table, Partition checked, Partition current,
                                    GError **error);

/* Works the newest partition out afresh, after a clock has jumped. */
MUST_CHECK bool watched_find_newest(Store *store, const char *table, Partition current, GError **error);

/* table_id and next_partition of every table that the history knows. */
Rows *watched_list(Store *store, GError **error);

/* Adds those of the ids, which are strings, that have no line yet. It writes only if there are any. */
MUST_CHECK bool watched_add(Store *store, const GPtrArray *ids, GError **error);

/* `next` is the first partition whose set time or deadline tick has yet to deal with. */
MUST_CHECK bool watched_set_next(Store *store, const char *table, Partition next, GError **error);
