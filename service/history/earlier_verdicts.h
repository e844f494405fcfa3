/* What a table's other partitions were found to be. Partitions are named by their labels. */
#pragma once

#include "service/history/store.h"

/* The first of the unbroken run of differing partitions that ends with `partition`. The caller frees `*first`. */
MUST_CHECK bool verdicts_differing_since(Store *store, const char *table, const char *partition, char **first,
                                         GError **error);

/* Whether the day, or any of its hours, differs. */
MUST_CHECK bool verdicts_differ_on(Store *store, const char *table, const char *day, bool *differs, GError **error);

/* Adds the partition's row count, scaled up from a sample, to an array of double; nothing if it was not counted. */
MUST_CHECK bool verdicts_add_size(Store *store, const char *table, const char *partition, GArray *sizes,
                                  GError **error);

/* Adds the source's columns as the newest verdict on a partition up to `last` saw them; nothing if there is none. */
MUST_CHECK bool verdicts_add_columns(Store *store, const char *table, const char *last, GPtrArray *names,
                                     GError **error);
