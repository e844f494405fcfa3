/* What a table's other partitions were found to be. Partitions are named by their labels. */
#pragma once

#include "checks/verdict/unusual_size.h"
#include "service/history/store.h"

/* The first of the unbroken run of differing partitions that ends with `partition`. The caller frees `*first`. */
MUST_CHECK bool verdicts_differing_since(Store *store, const char *table, const char *partition, char **first,
                                         GError **error);

/* Whether each of the days, or one of its hours, differs. */
MUST_CHECK bool verdicts_differ_on_all(Store *store, const char *table, const GPtrArray *days, bool *differ,
                                       GError **error);

/* Fills in the earlier days. `*usual_rows` is that of the verdict on the partition itself, or COUNT_UNKNOWN. */
MUST_CHECK bool verdicts_sizes(Store *store, const char *table, SizeHistory *history, int64_t *usual_rows,
                               GError **error);

/* Adds the source's columns as the newest verdict on a partition up to `last` saw them; nothing if there is none. */
MUST_CHECK bool verdicts_add_columns(Store *store, const char *table, const char *last, GPtrArray *names,
                                     GError **error);
