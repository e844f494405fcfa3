/* Any text, against a type with a spelling of its own. Two bytes pick the type and rules; the rest is the text. */
#include "checks/values/codec.h"
#include "tests/fuzz/fuzz.h"

enum { HEADER_BYTES = 2 };

static const struct {
    TypeKind kind;
    Notation notation;
    const char *name;
} types[] = {
    {TYPE_BINARY, NOTATION_NONE, "bytea"},       {TYPE_DECIMAL, NOTATION_BITS, "bit"},
    {TYPE_OTHER, NOTATION_BITS, "bit varying"},  {TYPE_OTHER, NOTATION_INET, "cidr"},
    {TYPE_OTHER, NOTATION_INTERVAL, "interval"}, {TYPE_OTHER, NOTATION_RANGE, "daterange"},
};

static DbColumn *range_around(DbColumn *member)
{
    DbColumn *range = db_column_new("range", TYPE_OTHER, "fuzzed");
    range->type.notation = NOTATION_RANGE;
    range->type.members = db_columns_new();
    g_ptr_array_add(range->type.members, member);
    return range;
}

static DbColumn *column_new(uint8_t choice)
{
    const size_t i = (choice & 7U) % G_N_ELEMENTS(types);
    if (types[i].notation == NOTATION_RANGE) {
        DbColumn *range = range_around(db_column_new("bound", (TypeKind)(choice >> 4), "fuzzed"));
        return choice & 8 ? range_around(range) : range;
    }
    DbColumn *column = db_column_new("typed", types[i].kind, types[i].name);
    column->type.notation = types[i].notation;
    column->type.length = 1 + (choice >> 4);
    return column;
}

static GString *read_canonical(Codec *codec, const Value *value)
{
    CanonicalValue canonical;
    g_assert(codec_read(codec, value, &canonical, NULL));
    GString *bytes = g_string_new(NULL);
    canonical_write(bytes, &canonical);
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES || data[0] >> 4 >= TYPE_ARRAY)
        return 0;
    g_autoptr(DbColumn) typed = column_new(data[0]);
    g_autoptr(DbColumn) text = db_column_new("text", TYPE_TEXT, "text");
    const CompareOptions options = {
        .strict = data[1] & 1, .same_zone = data[1] & 2, .scale = data[1] & 4 ? 2 : UNBOUNDED, .digits = UNBOUNDED};
    const Comparison comparison = comparison_choose(&typed->type, &text->type, &options);
    g_autoptr(Codec) source = codec_new(&comparison, SOURCE, &typed->type, fuzz_zone());
    g_autoptr(Codec) target = codec_new(&comparison, TARGET, &text->type, fuzz_zone());
    const Value value = value_text((const char *)data + HEADER_BYTES, size - HEADER_BYTES);
    g_autoptr(GString) bytes = read_canonical(data[1] & 8 ? source : target, &value);
    const char *at = bytes->str;
    const CanonicalValue canonical = canonical_take(&at);
    Value literal;
    codec_value(source, &canonical, &literal);
    codec_value(target, &canonical, &literal);

    /* A checksum takes a server's text that equals the canonical spelling for that value. */
    if (comparison.kind == COMPARE_NOTATION && canonical.kind == CANONICAL_TEXT) {
        const Value spelled = value_text(canonical.data, canonical.length);
        g_autoptr(GString) again = read_canonical(target, &spelled);
        g_assert(g_string_equal(bytes, again));
    }
    return 0;
}
