/* What a rule has found on one side. */
#pragma once

#include "checks/match/top_k.h"
#include "checks/plan/plan.h"

typedef struct {
    int64_t rows; /* that fail it; for `fresh`, some that are recent */
    TopK keys;    /* the lowest of their keys */
    bool known;   /* every row has been seen */
} RuleTally;

RuleTally rule_tally_new(void);
void rule_tally_clear(RuleTally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RuleTally, rule_tally_clear)

RuleTally *rule_tallies_new(guint count);
void rule_tallies_free(RuleTally *tallies, guint count);

/* Moves the rows and keys of `other`. */
void rule_tally_absorb(RuleTally *tally, RuleTally *other);

/* `key` is canonical bytes. One of no length is ignored. */
void rule_tally_add_key(RuleTally *tally, const char *key, size_t length);

/* Appends it to a record, and adds such a record to it. */
void rule_tally_write(RuleTally *tally, GString *out);
void rule_tally_read(RuleTally *tally, const char *bytes, size_t length);

/* Adds each key once to `keys`, as a GPtrArray of Field, masked as the plan's key is. */
void rule_tally_show_keys(RuleTally *tally, const Plan *plan, GPtrArray *keys);

/* As fields_add(), but a long value is cut short. */
void sample_fields_add(GPtrArray *fields, const char *name, const char *value);
