/* What one rule made of one partition. It owns all that it points to. */
#pragma once

#include "checks/model/difference.h"
#include "checks/model/rule.h"

typedef enum {
    RULE_PASSED,
    RULE_BROKEN,
    RULE_WAIVED,  /* it is broken, but a waiver covers it */
    RULE_WAITING, /* it was not run, since the table that it refers to is not loaded yet */
} RuleStatus;

/* Whose fault a broken rule is. */
typedef enum { ORIGIN_UNKNOWN, ORIGIN_SOURCE, ORIGIN_SYNC } RuleOrigin;

enum { RULE_SAMPLE_KEYS = 10 };

typedef struct {
    char *name;
    RuleKind kind;
    RuleStatus status;
    Severity severity; /* what it raises if it is broken */
    RuleOrigin origin;
    int64_t failing; /* at the target; COUNT_UNKNOWN while it waits */
    int64_t rows;    /* of the target's partition; likewise */
    char *message;   /* with no row's value; NULL if no row fails. A broken rule's is also one of the findings */
    GPtrArray *keys; /* of a broken rule, up to RULE_SAMPLE_KEYS: each a GPtrArray of Field. These are row values */
} RuleResult;

/* Adds a passed one with no keys to a list from rule_results_new(). */
RuleResult *rule_results_add(GPtrArray *results, const char *name, RuleKind kind);
GPtrArray *rule_results_new(void);

guint rule_results_count(const GPtrArray *results, RuleStatus status);

/* Whether `failing` is a share of the partition's rows. For `rows` and `fresh` it counts no rows that are there. */
static inline bool rule_has_share(RuleKind kind, int64_t rows)
{
    return kind != RULE_ROWS && kind != RULE_FRESH && rows > 0;
}

/* "source" or "sync"; NULL for ORIGIN_UNKNOWN, which is also what any other text is read as. */
const char *rule_origin_name(RuleOrigin origin);
RuleOrigin rule_origin_parse(const char *text);
