/* What must be true of a partition's rows, whatever the source holds. Everything in it is borrowed. */
#pragma once

#include "checks/model/severity.h"
#include "checks/model/spec.h"

typedef enum {
    RULE_NOT_NULL,
    RULE_UNIQUE,
    RULE_VALUES,
    RULE_RANGE,
    RULE_PATTERN,
    RULE_REFERENCES,
    RULE_ROWS,
    RULE_FRESH,
    RULE_SQL,
    RULE_KINDS,
} RuleKind;

/* As the `check` setting has them; NULL after the last. */
extern const char *const rule_kind_names[RULE_KINDS + 1];

typedef struct {
    RuleKind kind;
    const char *name;  /* no other rule of its table has it */
    const char *place; /* FILE:LINE */
    Severity severity;
    const char *allow; /* a threshold; NULL for none */
    char **columns;    /* as the source names them */
    char **values;
    const char *min;
    const char *max;
    const char *pattern;
    const char *table; /* the id of the table that it refers to */
    char **to;
    const TableSpec *referenced;
    GTimeSpan within;
    const char *query;
} Rule;

/* What a bound of a range is written as. */
typedef enum { BOUND_INVALID, BOUND_NUMBER, BOUND_MOMENT, BOUND_TIME } BoundKind;

BoundKind rule_bound_kind(const char *text);

bool rule_kind_parse(const char *text, RuleKind *kind);

/* Whether it needs nothing but its columns of the partition's rows, so that it can be tested as they are read. */
bool rule_tests_rows(const Rule *rule);

/* Puts the rule's place and name before the error's message. Always false. */
bool rule_fail(const Rule *rule, GError **error);

static inline guint spec_rule_count(const TableSpec *spec)
{
    return spec->rules != NULL ? spec->rules->len : 0;
}

static inline const Rule *spec_rule(const TableSpec *spec, guint position)
{
    return &g_array_index(spec->rules, Rule, position);
}

/* The partition of the referenced table that must be loaded: the one in which `partition` ends. */
Partition rule_referenced_partition(const Rule *rule, Partition partition);
