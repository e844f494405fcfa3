/* A known difference, which is compared, counted and listed, but not graded. A waiver owns all that it points to. */
#pragma once

#include "checks/model/difference.h"

typedef enum { WAIVER_COLUMN, WAIVER_KEY, WAIVER_RULE, WAIVER_KINDS } WaiverKind;

/* Times are Unix microseconds. */
typedef struct {
    int64_t id;
    char *table; /* its id */
    WaiverKind kind;
    char *name;       /* of the column, as the source has it; of the rule; or of the key's columns */
    GPtrArray *key;   /* Field, with MASKED for a masked value; or NULL. These are row values */
    char *key_digest; /* from waiver_key_digest(); NULL unless it is of a key */
    char *reason;
    char *created_by;
    int64_t created_at;
    int64_t ends_at;
    char *withdrawn_by; /* who ended it early; or NULL */
} Waiver;

Waiver *waiver_copy(const Waiver *waiver);
void waiver_free(Waiver *waiver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waiver, waiver_free)
GPtrArray *waivers_new(void);

const char *waiver_kind_name(WaiverKind kind);
bool waiver_kind_parse(const char *text, WaiverKind *kind);

/* What it covers, with no row's value: "column coupon", "rule not_null:amount", "one row by id". */
char *waiver_subject(const Waiver *waiver);

/* Of a list of Field. The order and the letter case of the names do not count. NULL if a value is NULL. */
char *waiver_key_digest(const GPtrArray *key);

/* Whether the two are of the same column, row or rule. */
bool waiver_has_same_subject(const Waiver *first, const Waiver *second);

/* The waiver of the column or rule with that name, or of the key with that digest; or NULL. The list may be NULL. */
const Waiver *waivers_find(const GPtrArray *waivers, WaiverKind kind, const char *name_or_digest);

bool waivers_have_kind(const GPtrArray *waivers, WaiverKind kind);
