#include "checks/verdict/text_patterns.h"
#include "tests/unit/unit.h"

/* Each value is a block of its exact size, so that the sanitizer sees a read past its end. */
static ValueChange change_between(const GString *source, const GString *target)
{
    g_autofree char *from = g_memdup2(source->str, source->len);
    g_autofree char *to = g_memdup2(target->str, target->len);
    const CanonicalValue values[SIDES] = {{.kind = CANONICAL_TEXT, .data = from, .length = source->len},
                                          {.kind = CANONICAL_TEXT, .data = to, .length = target->len}};
    return text_pattern_of(&(Comparison){.kind = COMPARE_TEXT},
                           (const CanonicalValue *const[]){&values[SOURCE], &values[TARGET]});
}

static GString *random_bytes(GRand *random)
{
    static const char alphabet[] = "\\\\\\n\n\0 %a=\xC3\xA9\xC2\x80\xE2\x82\xAC\xF0";
    GString *bytes = g_string_new(NULL);
    for (int32_t left = g_rand_int_range(random, 1, 5); left > 0; left--)
        g_string_append_c(bytes, alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)]);
    return bytes;
}

TEST(any_bytes_have_the_same_conversion_in_either_direction)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int conversions = 0;
    for (int i = 0; i < 30000; i++) {
        g_autoptr(GString) first = random_bytes(random);
        g_autoptr(GString) second = random_bytes(random);
        if (g_string_equal(first, second))
            continue;
        const ValueChange forward = change_between(first, second);
        const ValueChange back = change_between(second, first);
        if (!pattern_is_conversion(forward.pattern) || back.pattern == PATTERN_TRUNCATION)
            continue;
        assert_int_equal(forward.pattern, back.pattern);
        assert_int_not_equal(forward.side, back.side);
        conversions++;
    }
    assert_true(conversions > 10);
}

TEST(base64_is_held_against_every_byte_of_a_long_value)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (int i = 0; i < 2000; i++)
        g_string_append_c(plain, (char)(i * 7));
    g_autofree char *encoded = g_base64_encode((const guchar *)plain->str, plain->len);
    g_autoptr(GString) text = g_string_new(encoded);
    assert_int_equal(change_between(plain, text).pattern, PATTERN_BASE64);
    plain->str[plain->len - 1] ^= 1;
    assert_int_equal(change_between(plain, text).pattern, PATTERN_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_have_the_same_conversion_in_either_direction),
        cmocka_unit_test(base64_is_held_against_every_byte_of_a_long_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
