/* What the metrics and the review read of rules, over many checks. None reads a key. */
#pragma once

#include "service/history/record_reader.h"

typedef struct {
    const char *table;
    const char *owner; /* or NULL */
    const char *partition;
    const char *name;
    RuleKind kind;
    RuleStatus status;
    RuleOrigin origin;
    int64_t failing; /* these two are COUNT_UNKNOWN while it waits */
    int64_t rows;
    bool stands; /* its check is the partition's verdict */
} ListedRule;

/* ListedRule: those of the latest check of each table's newest partition, by table. */
extern const RecordQuery rule_query_newest;

/*
 * ListedRule: each outcome, in those days, of each rule that was broken on one of them. By table, rule and partition,
 * and then as they were recorded. Texts are interned in `strings`.
 */
GArray *rule_query_courses(Store *store, const char *first_day, const char *last_day, GStringChunk *strings,
                           GError **error);
