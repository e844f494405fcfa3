/* What a sync may do to every value of a column, worked out in the client. transform_sql.h has the same in SQL. */
#pragma once

#include "service/setup/sampling/table_sample.h"

typedef enum {
    TRANSFORM_NONE,
    TRANSFORM_POWER,      /* times ten to the power of `amount` */
    TRANSFORM_FLOAT32,    /* kept in a 32-bit float */
    TRANSFORM_FROM_EPOCH, /* `amount` is the units in a second */
    TRANSFORM_TO_EPOCH,
    TRANSFORM_SHIFT, /* by `amount` seconds */
    TRANSFORM_DATE,
    TRANSFORM_COMPACT_DATE,
    TRANSFORM_TRIM,
    TRANSFORM_LOWER,
    TRANSFORM_UPPER,
    TRANSFORM_MASK,            /* `amount` is the number of `fill` characters; 0 for as many as they replace */
    TRANSFORM_HASH,            /* `amount` is a GChecksumType */
    TRANSFORM_NUMBER_FOR_NULL, /* `amount` */
    TRANSFORM_ONE_LINE, /* each character whose bit `amount` has is replaced by `fill`, or dropped if that is 0 */
    TRANSFORM_YES_NO,
} TransformKind;

enum { TAIL_FROM_AT_SIGN = -1 };

typedef struct {
    TransformKind kind;
    int32_t amount;
    int32_t head; /* characters that a mask keeps */
    int32_t tail;
    char fill;
    bool upper;  /* a hash's letters */
    bool rounds; /* afterwards, to `places` */
    int32_t places;
    Rounding rounding;
} Transform;

/* For TRANSFORM_ONE_LINE. */
static inline bool transform_removes(const Transform *transform, int character)
{
    return character <= '\r' && (transform->amount >> character & 1);
}

/* The type of its results. */
const DbType *transform_type(const Transform *transform, const DbType *source);

/* `value` is decoded. The result may point into `scratch`. */
Value transform_apply(const Transform *transform, const DbType *type, GTimeZone *zone, const Value *value,
                      GString *scratch);

/* Transform: those that these two columns suggest, with no rounding. The first is TRANSFORM_NONE. */
GArray *transform_candidates(const TableSample *sample, guint source, guint target);

/* A few words for it, such as "times 0.01". */
char *transform_describe(const Transform *transform);
