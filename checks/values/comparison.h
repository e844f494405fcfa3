/* How a pair of columns is compared, chosen once from both types. */
#pragma once

#include "checks/db/type.h"
#include "checks/model/spec.h"

typedef enum {
    COMPARE_AS_STORED, /* neither side has a type: a number equals a number, and text equals text */
    COMPARE_TEXT,
    COMPARE_BINARY,
    COMPARE_NUMBER,
    COMPARE_MOMENT,
    COMPARE_TIME,
    COMPARE_UUID,
    COMPARE_NOTATION, /* as the text that a NotationReader makes of each value */
    COMPARE_JSON,
    COMPARE_NESTED,
} CompareKind;

_Static_assert((int)RULE_NO_LIMIT == (int)UNBOUNDED, "a rule's scale and digits are used as bounds");

/* What holds for a column and, if it is nested, for its members. */
typedef struct {
    bool strict;
    bool same_zone; /* all the connections are in one time zone */
    int32_t scale;  /* or UNBOUNDED */
    int32_t digits; /* or UNBOUNDED */
    Rounding rounding;
} CompareOptions;

typedef struct NotationReader NotationReader;

typedef struct {
    CompareKind kind;
    const NotationReader *reader; /* or NULL */
    const DbType *types[SIDES];   /* borrowed */
    CompareOptions options;
    bool trims;      /* trailing spaces do not count */
    bool booleans;   /* true, f, yes and the like are numbers */
    bool wall_clock; /* times compare as written; otherwise in UTC */
    bool rounds;
} Comparison;

Comparison comparison_choose(const DbType *source, const DbType *target, const CompareOptions *options);

/* Whether the empty string stands for NULL. */
static inline bool comparison_is_lenient(const Comparison *comparison)
{
    return !comparison->options.strict && comparison->kind != COMPARE_BINARY;
}

/* The float type at whose width a side's numbers are read, or TYPE_OTHER if they are exact. */
TypeKind comparison_float_width(const Comparison *comparison, Side side);
