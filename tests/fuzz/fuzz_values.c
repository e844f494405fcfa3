/* Any value of any type, compared with any other type. Three bytes pick the types and rules; the rest is the value. */
#include "checks/values/bytes.h"
#include "checks/values/show.h"
#include "tests/fuzz/fuzz.h"

enum { HEADER_BYTES = 3, TYPE_KINDS = TYPE_STRUCT + 1, SHOWN_EXPONENT = 5000 };

static DbColumn *column_new(const char *name, uint8_t choice, bool may_nest)
{
    const TypeKind kind = (TypeKind)((choice & 31) % (may_nest ? TYPE_KINDS : TYPE_ARRAY));
    DbColumn *column = db_column_new(name, kind, "fuzzed");
    column->type.padded = kind == TYPE_TEXT && (choice & 32);
    column->type.charset = kind == TYPE_TEXT && (choice & 64) ? "gbk" : NULL;
    if (!type_is_nested(&column->type))
        return column;
    column->type.members = db_columns_new();
    g_ptr_array_add(column->type.members, column_new("a", (uint8_t)(2 * (choice >> 5) + 1), false));
    if (kind != TYPE_ARRAY)
        g_ptr_array_add(column->type.members, column_new("b", (uint8_t)(2 * (choice >> 5)), false));
    return column;
}

/* As text, or, from eight bytes, as the number that a binary protocol would give. */
static Value value_of(const DbType *type, const char *data, size_t size, bool raw)
{
    int64_t bits = 0;
    double real = 0;
    if (!raw)
        return value_text(data, size);
    if (size != sizeof bits || !type_is_number(type))
        return value_bytes(data, size);
    memcpy(&bits, data, size);
    memcpy(&real, data, size);
    return type_is_float(type) ? (Value){.kind = VALUE_FLOAT64, .real = real}
                               : (Value){.kind = VALUE_NUMBER, .units = bits, .scale = (int32_t)(bits & 15)};
}

/* Equality rests on these bytes, so they must delimit themselves and hold the whole value. */
static CanonicalValue check_bytes(const GString *written, const CanonicalValue *canonical)
{
    const char *at = written->str;
    const CanonicalValue taken = canonical_take(&at);
    g_assert(at == written->str + written->len);
    g_assert(canonical_compare(canonical, &taken) == 0);
    g_autoptr(GString) again = g_string_new(NULL);
    canonical_write(again, &taken);
    g_assert(g_string_equal(written, again));
    return taken;
}

/* What a person is shown is the value: read again, under no rule, it is equal. */
static void check_shown(const Codec *codec, const CanonicalValue *canonical)
{
    if (canonical->kind == CANONICAL_JSON ||
        (canonical->kind == CANONICAL_NUMBER && ABS(canonical->number.exponent) > SHOWN_EXPONENT))
        return;
    g_autofree char *shown = show_canonical(&codec->comparison, canonical);
    g_assert((shown == NULL) == (canonical->kind == CANONICAL_NULL));
    g_assert(shown == NULL || g_utf8_validate(shown, -1, NULL));
    if (canonical->kind != CANONICAL_NUMBER && canonical->kind != CANONICAL_TIME && canonical->kind != CANONICAL_UUID)
        return;
    const TypeKind kind = canonical->kind == CANONICAL_NUMBER ? TYPE_DECIMAL
                          : canonical->kind == CANONICAL_TIME ? TYPE_TIME
                                                              : TYPE_UUID;
    g_autoptr(DbColumn) column = db_column_new("shown", kind, "fuzzed");
    const Comparison exact =
        comparison_choose(&column->type, &column->type, &(CompareOptions){.scale = UNBOUNDED, .digits = UNBOUNDED});
    g_autoptr(Codec) reader = codec_new(&exact, SOURCE, &column->type, fuzz_zone());
    const Value text = value_text(shown, strlen(shown));
    CanonicalValue again;
    g_assert(codec_read(reader, &text, &again, NULL) && canonical_compare(canonical, &again) == 0);
}

static void check_value(Codec *codec, const Value *value)
{
    GError *error = NULL;
    CanonicalValue canonical;
    if (!fuzz_outcome(codec_read(codec, value, &canonical, &error), &error))
        return;
    g_autoptr(GString) written = g_string_new(NULL);
    canonical_write(written, &canonical);
    const CanonicalValue taken = check_bytes(written, &canonical);
    check_shown(codec, &taken);

    Value literal;
    int64_t micros = 0;
    codec_value(codec, &taken, &literal);
    codec_instant(codec, value, &micros);
    g_free(show_value(codec, value));

    /* Nothing of one value stays in the codec to change the next. */
    g_autoptr(GString) again = g_string_new(NULL);
    g_assert(codec_read(codec, value, &canonical, NULL));
    canonical_write(again, &canonical);
    g_assert(g_string_equal(written, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    g_autoptr(DbColumn) source = column_new("source", data[0], true);
    g_autoptr(DbColumn) target = column_new("target", data[1], true);
    const uint8_t rules = data[2];
    const CompareOptions options = {.strict = rules & 1,
                                    .same_zone = rules & 2,
                                    .scale = rules & 4 ? 2 : UNBOUNDED,
                                    .digits = rules & 8 ? 5 : UNBOUNDED,
                                    .rounding = rules & 16 ? ROUNDING_TRUNCATE : ROUNDING_ROUND};
    const Comparison comparison = comparison_choose(&source->type, &target->type, &options);
    for (Side side = SOURCE; side < SIDES; side++) {
        const DbType *type = comparison.types[side];
        g_autoptr(Codec) codec = codec_new(&comparison, side, type, fuzz_zone());
        const Value value = value_of(type, (const char *)data + HEADER_BYTES, size - HEADER_BYTES, rules & 128);
        check_value(codec, &value);
    }
    return 0;
}
