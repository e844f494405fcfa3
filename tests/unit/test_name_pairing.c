#include "common/name_pairing.h"
#include "tests/unit/unit.h"

TEST(how_names_fit)
{
    static const NameLimit bytes = {.length = 10, .in_bytes = true};
    static const NameLimit characters = {.length = 4};
    static const NameLimit none = {0};
    static const struct {
        const char *original;
        const char *copy;
        const NameLimit *limit;
        NameFit fit;
    } cases[] = {
        {"a b", "a b", &none, NAME_EXACT},
        {"A B", "a b", &none, NAME_ANY_CASE},
        {"1st", "_1_st", &none, NAME_NO_UNDERSCORES},
        {"Order Date", "order_date", &none, NAME_REPLACED},
        {"Rate (%)", "rate____", &none, NAME_REPLACED},
        {"金额（元）", "金额_元_", &none, NAME_REPLACED},
        {"Rate (%)", "rate_", &none, NAME_NORMALISED},
        {"2nd-Line$no", "_2_nd_line_no", &none, NAME_NORMALISED},
        {"Société", "societe", &none, NAME_NORMALISED},
        {"Größe Ø", "grosse_o", &none, NAME_NORMALISED},
        {"订单", "__", &none, NAME_UNRELATED},
        {"订单 id", "___id", &none, NAME_UNRELATED},
        {"订单", "金额", &none, NAME_UNRELATED},
        {"がき", "かき", &none, NAME_UNRELATED},
        {"мой", "мои", &none, NAME_UNRELATED},
        {"a😀", "a😁", &none, NAME_UNRELATED},
        {"a\xe9", "a\xe8", &none, NAME_UNRELATED},
        {"Price ($)", "Price (€)", &none, NAME_UNRELATED},
        {"c++", "c#", &none, NAME_UNRELATED},
        {"金额（元）", "金额(元)", &none, NAME_NORMALISED},
        {"%", "#", &none, NAME_UNRELATED},
        {"abcdefghijk", "abcdefghij", &bytes, NAME_CUT},
        {"Abcd Efgh-Ijk", "abcd_efgh_", &bytes, NAME_CUT},
        {"abcdEfghIj", "abcd_efgh_", &bytes, NAME_CUT},
        {"订单金额", "订单金", &bytes, NAME_CUT},
        {"abcdefghié", "abcdefghi", &bytes, NAME_CUT},
        {"订单金额合", "订单金额", &characters, NAME_CUT},
        {"abcdefghijk", "abcdefghij", &none, NAME_UNRELATED},
        {"abcdefghijk", "abcdefghi", &bytes, NAME_UNRELATED},
        {"abcdefghijkl", "abcdefghijk", &bytes, NAME_UNRELATED},
        {"abcdefghij", "abcdefghijk", &bytes, NAME_UNRELATED},
        {"订单金ab", "订单金", &bytes, NAME_UNRELATED},
        {"订单金额", "订单", &bytes, NAME_UNRELATED},
        {"订单金额合", "订单金", &characters, NAME_UNRELATED},
        {"abcdefghijk", "__________", &bytes, NAME_UNRELATED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (name_fit(cases[i].original, cases[i].copy, *cases[i].limit) != cases[i].fit)
            fail_msg("'%s' against '%s'", cases[i].original, cases[i].copy);
}

static GPtrArray *names_of(char **names)
{
    GPtrArray *array = g_ptr_array_new();
    for (; *names != NULL; names++)
        g_ptr_array_add(array, *names);
    return array;
}

/* Names are joined by commas. In `expected`, a name with no copy has <rival, ? for two candidates, or nothing. */
static void expect_pairs(const char *originals, const char *copies, const char *expected)
{
    g_auto(GStrv) own = g_strsplit(originals, ",", -1);
    g_auto(GStrv) copied = g_strsplit(copies, ",", -1);
    g_autoptr(GPtrArray) own_names = names_of(own);
    g_autoptr(GPtrArray) copied_names = names_of(copied);
    g_autoptr(GArray) pairs = names_pair(own_names, copied_names, (NameLimit){.length = 6});
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const NamePair *pair = &g_array_index(pairs, NamePair, i);
        g_string_append(found, i > 0 ? "," : "");
        if (pair->copy != NULL)
            g_string_append(found, pair->copy);
        else if (pair->rival != NULL)
            g_string_append_printf(found, "<%s", pair->rival);
        else if (pair->candidates[1] != NULL)
            g_string_append_c(found, '?');
    }
    assert_string_equal(found->str, expected);
}

TEST(a_pairing_must_be_the_only_one)
{
    expect_pairs("a b,c-d,e", "c_d,a_b,f", "a_b,c_d,");
    expect_pairs("Fee %,Fee,Fee (%)", "fee,fee__,fee____", "fee__,fee,fee____");
    expect_pairs("a b,a-b", "a_b", "<a-b,<a b");
    expect_pairs("a b,a - b", "a_b", "<a - b,<a b");
    expect_pairs("aB,a b", "a_b", "<a b,<aB");
    expect_pairs("a b,A_B", "a_b", "<A_B,a_b");
    expect_pairs("a - b", "a_b,ab", "?");
    expect_pairs("abcdefg,abcdefh", "abcdef", "<abcdefh,<abcdefg");
    expect_pairs("abcdefg,abcdef", "abcdef", "<abcdef,abcdef");
    expect_pairs("", "a", "");
}

TEST(a_mask_covers_any_copy)
{
    assert_true(name_may_be_copy("Card Number", "card_number"));
    assert_true(name_may_be_copy("The number of the card that paid the bill", "the_number_of_the_card_that_paid_t"));
    assert_false(name_may_be_copy("Card Number", "card"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(how_names_fit),
        cmocka_unit_test(a_pairing_must_be_the_only_one),
        cmocka_unit_test(a_mask_covers_any_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
