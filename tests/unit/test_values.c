#include "checks/db/real.h"
#include "checks/values/canonical_hash.h"
#include "checks/values/fast_path.h"
#include "checks/values/show.h"
#include "checks/values/total.h"
#include "tests/unit/unit.h"

#include <float.h>
#include <math.h>

static const CompareOptions plain = {.same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};

static DbType type_of(TypeKind kind)
{
    return (DbType){.kind = kind, .name = "type", .length = UNBOUNDED, .scale = UNBOUNDED, .digits = UNBOUNDED};
}

/* Whether text of the source's type equals text of the target's. */
static bool equal_under(const CompareOptions *options, TypeKind source_kind, const char *source, TypeKind target_kind,
                        const char *target)
{
    const DbType types[SIDES] = {type_of(source_kind), type_of(target_kind)};
    const char *const texts[SIDES] = {source, target};
    const Comparison comparison = comparison_choose(&types[SOURCE], &types[TARGET], options);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    for (Side side = SOURCE; side < SIDES; side++) {
        g_autoptr(Codec) codec = codec_new(&comparison, side, &types[side], zone);
        const Value value = value_text(texts[side], strlen(texts[side]));
        CanonicalValue canonical;
        assert_true(codec_read(codec, &value, &canonical, NULL));
        canonical_write(side == SOURCE ? first : second, &canonical);
    }
    return g_string_equal(first, second);
}

TEST(spellings_are_equal_and_losses_are_not)
{
    static const struct {
        const char *source;
        const char *target;
        TypeKind source_kind;
        TypeKind target_kind;
        bool equal;
    } cases[] = {
        {"1200", "+1.2E3", TYPE_INTEGER, TYPE_TEXT, true},
        {"0.5", ".5", TYPE_DECIMAL, TYPE_TEXT, true},
        {"7", " 7", TYPE_INTEGER, TYPE_TEXT, false},
        {"-9223372036854775808", "-9223372036854775808.000", TYPE_INTEGER, TYPE_DECIMAL, true},
        {"1e-101", "0.1e-100", TYPE_DECIMAL, TYPE_TEXT, true},
        {"Infinity", "-inf", TYPE_FLOAT64, TYPE_TEXT, false},
        {"1", "Yes", TYPE_BOOLEAN, TYPE_TEXT, true},
        {"1", "true", TYPE_INTEGER, TYPE_TEXT, false},
        {"0.10000000149011612", "0.1", TYPE_FLOAT32, TYPE_DECIMAL, true},
        {"Infinity", "1e300", TYPE_FLOAT32, TYPE_FLOAT64, false},
        {"9007199254740993", "9007199254740992", TYPE_TEXT, TYPE_FLOAT64, false},
        {"2026-12-24", "20261224", TYPE_DATE, TYPE_TEXT, true},
        {"2026-03-01", "2026-02-29", TYPE_DATE, TYPE_TEXT, false},
        {"0001-12-31 BC", "0000-12-31", TYPE_DATE, TYPE_TEXT, true},
        {"2024-11-03 01:30:00", "2024-11-03T05:30:00Z", TYPE_TIMESTAMP, TYPE_TEXT, true},
        {"2024-11-03 01:30:00", "2024-11-03T06:30:00Z", TYPE_TIMESTAMP, TYPE_TEXT, false},
        {"2024-11-03 01:30:00", "2024-11-03 06:30:00+00", TYPE_TIMESTAMP, TYPE_INSTANT, false},
        {"2024-03-10 02:30:00", "2024-03-10 03:30:00", TYPE_TIMESTAMP, TYPE_TIMESTAMP, false},
        {"infinity", "infinity", TYPE_DATE, TYPE_INSTANT, true},
        {"-00:00:01.5", "00:00:01.5", TYPE_TIME, TYPE_TIME, false},
        {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}", TYPE_UUID, TYPE_TEXT, true},
        {"{\"a\":1,\"a\":2.0}", "{ \"\\u0061\": 2 }", TYPE_JSON, TYPE_TEXT, true},
        {"[\"\\ud83d\\ude00\"]", "[\"\xF0\x9F\x98\x80\"]", TYPE_JSON, TYPE_JSON, true},
        {"[1]", "[\"1\"]", TYPE_JSON, TYPE_JSON, false},
        {"[true]", "[1]", TYPE_JSON, TYPE_JSON, false},
        {"[[],1]", "[[1]]", TYPE_JSON, TYPE_JSON, false},
        {"null", "", TYPE_JSON, TYPE_TEXT, false},
        {"[1]", "[1] x", TYPE_JSON, TYPE_TEXT, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (equal_under(&plain, cases[i].source_kind, cases[i].source, cases[i].target_kind, cases[i].target) !=
            cases[i].equal)
            fail_msg("%s against %s", cases[i].source, cases[i].target);
}

TEST(rules_round_halves_away_from_zero)
{
    CompareOptions options = plain;
    options.scale = 1;
    assert_true(equal_under(&options, TYPE_DECIMAL, "-99999999999999999999.95", TYPE_DECIMAL, "-1e20"));
    assert_true(equal_under(&options, TYPE_DECIMAL, "0.004", TYPE_DECIMAL, "0"));
    assert_true(equal_under(&options, TYPE_TIME, "-00:00:00.25", TYPE_TIME, "-00:00:00.3"));
    assert_true(equal_under(&options, TYPE_TIMESTAMP, "2026-12-24 23:59:59.95", TYPE_DATE, "2026-12-25"));
    options = plain;
    options.digits = 2;
    options.rounding = ROUNDING_TRUNCATE;
    assert_true(equal_under(&options, TYPE_INTEGER, "1299", TYPE_FLOAT64, "1200"));
    assert_false(equal_under(&options, TYPE_INTEGER, "1299", TYPE_FLOAT64, "1300"));
}

TEST(the_fast_path_gives_what_the_codec_does)
{
    static const char *const seeds[] = {"-1200.500", "0.000", "999999999999999999", "2026-02-28 23:59:59.120000",
                                        "2026-12-31"};
    static const TypeKind kinds[] = {TYPE_DECIMAL, TYPE_TIMESTAMP, TYPE_TEXT};
    static const char alphabet[] = "01269-.: Te";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        const DbType type = type_of(kinds[k]);
        const Comparison comparison = comparison_choose(&type, &type, &plain);
        g_autoptr(Codec) codec = codec_new(&comparison, SOURCE, &type, zone);
        int taken = 0;
        for (size_t i = 0; i < 50000; i++) {
            g_autofree char *text = g_strdup(seeds[i % G_N_ELEMENTS(seeds)]);
            const int length = (int)strlen(text);
            text[g_rand_int_range(random, 0, length)] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
            const Value value = value_text(text, (size_t)(i % 2 ? length : g_rand_int_range(random, 0, length)));
            CanonicalValue canonicals[2];
            if (!fast_path_read(codec, &value, &canonicals[0]))
                continue;
            taken++;
            assert_true(codec_read(codec, &value, &canonicals[1], NULL));
            g_autoptr(GString) quick = g_string_new(NULL);
            g_autoptr(GString) general = g_string_new(NULL);
            canonical_write(quick, &canonicals[0]);
            canonical_write(general, &canonicals[1]);
            assert_true(g_string_equal(quick, general));
        }
        assert_true(taken > 1000);
    }
}

TEST(floats_have_their_shortest_decimal)
{
    static const struct {
        double real;
        int64_t units;
        int32_t exponent;
        bool single;
    } cases[] = {{0.1 + 0.2, 30000000000000004, -17, false},
                 {1e23, 1, 23, false},
                 {DBL_TRUE_MIN, 5, -324, false},
                 {0x1p-44, 5684341886080802, -29, false},
                 {-DBL_MAX, -17976931348623157, 292, false},
                 {0.1F, 1, -1, true},
                 {16777216.0F, 16777216, 0, true},
                 {FLT_TRUE_MIN, 1, -45, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ShortDecimal decimal = shortest_decimal(cases[i].real, cases[i].single);
        assert_int_equal(decimal.units, cases[i].units);
        assert_int_equal(decimal.exponent, cases[i].exponent);
    }
}

TEST(totals_are_exact_past_128_bits_and_survive_being_written)
{
    static const char *const terms[] = {"9e37", "9223372036854775807", "1e-30", "-0.5", "1e-40"};
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_auto(Total) total = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        Number number;
        assert_true(number_parse(terms[i], strlen(terms[i]), false, bytes, &number));
        total_add_number(&total, &number);
    }
    total_write(g_string_truncate(bytes, 0), &total);
    g_auto(Total) difference = {0};
    total_add(&difference, &total, -3);
    total_add_written(&difference, &(const char *){bytes->str});
    g_autofree char *text = total_text(&difference);
    assert_string_equal(text, "-180000000000000000018446744073709551613.0000000000000000000000000000020000000002");
}

static void excerpts_of(TypeKind kind, Value source, Value target, char *texts[SIDES])
{
    const DbType type = type_of(kind);
    const Comparison comparison = comparison_choose(&type, &type, &plain);
    g_autoptr(Codec) source_codec = codec_new(&comparison, SOURCE, &type, NULL);
    g_autoptr(Codec) target_codec = codec_new(&comparison, TARGET, &type, NULL);
    show_excerpts((Codec *[]){source_codec, target_codec}, (const Value *[]){&source, &target}, texts);
}

TEST(a_long_value_is_cut_around_its_difference)
{
    g_autofree char *same = g_strnfill(5000, 'x');
    g_autofree char *source = g_strconcat(same, "a", same, NULL);
    g_autofree char *target = g_strconcat(same, "b", NULL);
    char *texts[SIDES];
    excerpts_of(TYPE_TEXT, value_text(source, strlen(source)), value_text(target, strlen(target)), texts);
    assert_true(g_str_has_prefix(texts[SOURCE], "…x") && g_str_has_suffix(texts[SOURCE], "x…") &&
                strchr(texts[SOURCE], 'a'));
    assert_true(g_str_has_suffix(texts[TARGET], "xb") && strlen(texts[TARGET]) < 300);
    g_free(texts[SOURCE]);
    g_free(texts[TARGET]);

    excerpts_of(TYPE_BINARY, value_bytes(source, strlen(source)), value_bytes(target, strlen(target)), texts);
    assert_true(g_str_has_prefix(texts[SOURCE], "…") && strstr(texts[SOURCE], "786178") &&
                strlen(texts[SOURCE]) < 2010);
    assert_true(g_str_has_suffix(texts[TARGET], "7862") && strlen(texts[TARGET]) < 300);
    g_free(texts[SOURCE]);
    g_free(texts[TARGET]);
}

/* Digests outlive releases, so a large row must hash as it does when it is written out. */
TEST(hashing_in_place_equals_hashing_the_bytes)
{
    g_autofree char *text = g_strnfill(300000, 'x');
    for (size_t length = 0; length < 300000; length = length * 3 / 2 + 1) {
        const CanonicalValue row[] = {{.kind = CANONICAL_NUMBER, .number = {.units = 7}},
                                      {.kind = CANONICAL_TEXT, .data = text, .length = length},
                                      {.kind = CANONICAL_NULL},
                                      {.kind = CANONICAL_JSON, .data = text, .length = length / 2},
                                      {.kind = CANONICAL_MOMENT, .moment = {.seconds = 1}}};
        g_autoptr(GString) bytes = g_string_new(NULL);
        for (size_t count = 1; count <= G_N_ELEMENTS(row); count++) {
            canonical_write(bytes, &row[count - 1]);
            assert_true(XXH128_isEqual(canonical_hash128(row, count), XXH3_128bits(bytes->str, bytes->len)));
            assert_int_equal(canonical_hash64(row, count), XXH3_64bits(bytes->str, bytes->len));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_are_equal_and_losses_are_not),
        cmocka_unit_test(rules_round_halves_away_from_zero),
        cmocka_unit_test(the_fast_path_gives_what_the_codec_does),
        cmocka_unit_test(floats_have_their_shortest_decimal),
        cmocka_unit_test(totals_are_exact_past_128_bits_and_survive_being_written),
        cmocka_unit_test(a_long_value_is_cut_around_its_difference),
        cmocka_unit_test(hashing_in_place_equals_hashing_the_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
