/* Turns one side's values of a column into canonical ones. This is the only definition of equality. For one thread. */
#pragma once

#include "checks/values/canonical.h"
#include "checks/values/comparison.h"
#include "common/zone_cache.h"

/* For a column with no rule, conversion or trimming: see fast_path.h. */
typedef enum { FAST_PATH_NONE, FAST_PATH_NUMBER, FAST_PATH_TEXT, FAST_PATH_WALL_TIME, FAST_PATH_INSTANT } FastPath;

typedef struct {
    FastPath fast_path;
    char last_date[10]; /* as text; dates come in runs */
    int64_t last_midnight;

    Comparison comparison;
    Side side;
    const DbType *type; /* this table's own, which among shards may not be the comparison's */
    GTimeZone *zone;

    /*
     * Not 0 if the last value was the empty string or a zero date, and was read as NULL. For a nested value it is a
     * hash of the places where that happened.
     */
    uint64_t leniency;

    TypeKind float_width;
    ZoneCache *zone_cache;
    GIConv converter;
    GString *text;      /* a value in UTF-8, or written as text */
    GString *scratch;   /* what the last canonical value points to */
    GPtrArray *members; /* Codec, in the order of the nested type's members; else NULL */
    const DbType *nested;
} Codec;

Codec *codec_new(const Comparison *comparison, Side side, const DbType *type, GTimeZone *zone);
void codec_free(Codec *codec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Codec, codec_free)

/* `canonical` lives until `value` goes or the codec is used again. Fails only for a value past a limit. */
MUST_CHECK bool codec_read(Codec *codec, const Value *value, CanonicalValue *canonical, GError **error);

/* Converts text from the column's character set to UTF-8, if it can. The result lives until the codec is used again. */
Value codec_decode(Codec *codec, const Value *value);

static inline bool value_has_bytes(const Value *value)
{
    return value->kind == VALUE_TEXT || value->kind == VALUE_BYTES;
}

/* Text and bytes as they are; any other value written as text, which lives until the codec is used again. */
Value codec_text(Codec *codec, const Value *value);

/* The instant that a value stands for, in Unix microseconds. An integer is an epoch time, in the unit that fits. */
bool codec_instant(Codec *codec, const Value *value, int64_t *micros);

/* The reverse of codec_read(), for a literal. False if the column's type has no such value, or it is JSON. */
bool codec_value(Codec *codec, const CanonicalValue *canonical, Value *value);

/* The same, as if the column had no notation. */
bool codec_plain_value(Codec *codec, const CanonicalValue *canonical, Value *value);
