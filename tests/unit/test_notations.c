#include "checks/values/codec.h"
#include "tests/unit/unit.h"

static DbColumn *column_of(TypeKind kind, Notation notation, const char *name)
{
    DbColumn *column = db_column_new("v", kind, name);
    column->type.notation = notation;
    return column;
}

static DbColumn *range_of(TypeKind kind)
{
    DbColumn *column = column_of(TYPE_OTHER, NOTATION_RANGE, "range");
    column->type.members = db_columns_new();
    g_ptr_array_add(column->type.members, db_column_new("bound", kind, "bound"));
    return column;
}

/* The canonical bytes of a value of one side, where the source has this type and the target is text. */
static GString *read_on(Side side, const DbColumn *typed, const char *text)
{
    g_autoptr(DbColumn) plain = column_of(TYPE_TEXT, NOTATION_NONE, "text");
    const CompareOptions options = {.same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    const Comparison comparison = comparison_choose(&typed->type, &plain->type, &options);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    g_autoptr(Codec) codec = codec_new(&comparison, side, comparison.types[side], zone);
    const Value value = value_text(text, strlen(text));
    CanonicalValue canonical;
    assert_true(codec_read(codec, &value, &canonical, NULL));
    GString *bytes = g_string_new(NULL);
    canonical_write(bytes, &canonical);
    return bytes;
}

static bool equals_text(const DbColumn *typed, const char *value, const char *text)
{
    g_autoptr(GString) source = read_on(SOURCE, typed, value);
    g_autoptr(GString) target = read_on(TARGET, typed, text);
    return g_string_equal(source, target);
}

typedef const char *const Spellings[7];

/* Each text equals the first of its own group, and that of no other. */
static void check_groups(const DbColumn *typed, const Spellings *groups, size_t count)
{
    for (size_t own = 0; own < count; own++)
        for (size_t other = 0; other < count; other++)
            for (const char *const *text = groups[other]; *text != NULL; text++)
                if (equals_text(typed, groups[own][0], *text) != (own == other))
                    fail_msg("%s against %s", groups[own][0], *text);
}

TEST(an_interval_is_the_same_in_every_style)
{
    static Spellings groups[] = {
        {"00:00:00", "@ 0", "0", "PT0S", "P0Y0M0DT0H0M0S"},
        {"1 year 2 mons", "@ 1 year 2 mons", "1-2", "P1Y2M", "14 months"},
        {"-1 years -2 mons", "@ 1 year 2 mons ago", "-1-2", "P-1Y-2M", "-P1Y2M"},
        {"3 days 04:05:06", "@ 3 days 4 hours 5 mins 6 secs", "3 4:05:06", "P3DT4H5M6S", "+03 04:05:06.000000"},
        {"-3 days -04:05:06", "@ 3 days 4 hours 5 mins 6 secs ago", "-3 4:05:06", "P-3DT-4H-5M-6S"},
        {"-3 days +04:05:06", "@ 3 days -4 hours -5 mins -6 secs ago", "+0-0 -3 +4:05:06", "P-3DT4H5M6S"},
        {"-1 years -2 mons +3 days -04:05:06.5", "@ 1 year 2 mons -3 days 4 hours 5 mins 6.5 secs ago",
         "-1-2 +3 -4:05:06.5", "P-1Y-2M3DT-4H-5M-6.5S"},
        {"-00:00:00.5", "@ 0.5 secs ago", "-0:00:00.5", "PT-0.5S"},
        {"00:00:00.5", "PT0.50S"},
        {"1 mon", "P1M", "0-1"},
        {"00:01:00", "PT1M", "PT60S"},
        {"30 days"},
        {"1 day"},
        {"24:00:00", "PT24H"},
        {"-2562047788:00:54.775808", "PT-2562047788H-54.775808S"},
        {"infinity"},
        {"1"},
        {"1.5 days"},
        {"1 day 1 day"},
        {"2 days"},
        {"1 day "},
        {"P"},
        {"P1DT"},
        {"00:60:00"},
        {"01:00:00"},
        {"99999999999999 years 99999999999999 weeks 99999999999999 hours"},
        {"18446744073709551617 days"},
    };
    g_autoptr(DbColumn) interval = column_of(TYPE_OTHER, NOTATION_INTERVAL, "interval");
    check_groups(interval, groups, G_N_ELEMENTS(groups));
}

TEST(an_address_is_its_bytes_and_prefix)
{
    static Spellings groups[] = {
        {"10.0.0.1", "10.0.0.1/32"},
        {"10.0.0.1/8"},
        {"10.0.0.0/8"},
        {"010.0.0.1"},
        {"10.0.0.1/"},
        {"10.0.0.1/128"},
        {"::ffff:10.0.0.1", "::FFFF:a00:1/128"},
        {"2001:db8::1", "2001:0DB8:0:0:0:0:0:0001"},
        {"2001:db8::1/32"},
        {"2001:db8::1%eth0"},
    };
    g_autoptr(DbColumn) inet = column_of(TYPE_OTHER, NOTATION_INET, "inet");
    check_groups(inet, groups, G_N_ELEMENTS(groups));
}

TEST(a_range_is_its_bounds)
{
    static Spellings numbers[] = {
        {"[1.5,2)", "[1.50,2.0)", "[\"1.5\", 2)"},
        {"(1.5,2)"},
        {"[1.5,2]"},
        {"[1.5,)", "[1.5,]"},
        {"[1.5,Infinity)"},
        {"[1.5,\"\")"},
        {"(,1.5)"},
        {"empty", "EMPTY"},
        {"(,)"},
        {"[1.5,2) "},
        {"[1.5,2"},
        {"[1.5,2,3)"},
        {"[1.5,\"2)"},
        {"{[1.5,2)}"},
    };
    g_autoptr(DbColumn) numrange = range_of(TYPE_DECIMAL);
    check_groups(numrange, numbers, G_N_ELEMENTS(numbers));

    /* The second is in the hour that repeats. */
    static Spellings times[] = {{"[\"2024-11-03 01:30:00\",)", "[2024-11-03T05:30:00Z,)"}, {"[2024-11-03T06:30:00Z,)"}};
    g_autoptr(DbColumn) tsrange = range_of(TYPE_TIMESTAMP);
    check_groups(tsrange, times, G_N_ELEMENTS(times));
}

TEST(hex_is_decoded_once)
{
    g_autoptr(DbColumn) binary = column_of(TYPE_BINARY, NOTATION_NONE, "bytea");
    assert_true(equals_text(binary, "ab", "ab"));
    assert_true(equals_text(binary, "ab", "\\x6162"));
    assert_true(equals_text(binary, "\\x61", "\\x5c783631"));
    assert_true(equals_text(binary, "\\x6", "\\x6"));
    assert_true(equals_text(binary, "\\xyz", "\\xyz"));
    assert_false(equals_text(binary, "\\x61", "\\x61"));
    assert_false(equals_text(binary, "\\x61", "a"));
    assert_false(equals_text(binary, "a", "\\x5c783631"));
    assert_false(equals_text(binary, "ab", "6162"));
}

TEST(no_text_stands_for_two_bit_strings)
{
    for (int width = 1; width <= 4; width++) {
        g_autoptr(DbColumn) bits = column_of(TYPE_INTEGER, NOTATION_BITS, "bit");
        bits->type.length = width;
        for (int value = 0; value < 1 << width; value++) {
            g_autofree char *number = g_strdup_printf("%d", value);
            for (int other = 0; other < 1 << width; other++) {
                g_autofree char *decimal = g_strdup_printf("%d", other);
                char digits[5] = "";
                for (int place = 0; place < width; place++)
                    digits[place] = (char)('0' + (other >> (width - 1 - place) & 1));
                assert_int_equal(equals_text(bits, number, decimal), value == other);
                assert_int_equal(equals_text(bits, number, digits), value == other);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_is_the_same_in_every_style),
        cmocka_unit_test(an_address_is_its_bytes_and_prefix),
        cmocka_unit_test(a_range_is_its_bounds),
        cmocka_unit_test(hex_is_decoded_once),
        cmocka_unit_test(no_text_stands_for_two_bit_strings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
