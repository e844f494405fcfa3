/* A line as a rule's pattern, and the rest as a value. The pattern that servers get must agree with it. */
#include "checks/rules/pattern.h"
#include "checks/rules/portable_pattern.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    g_autoptr(TextPattern) pattern = g_strv_length(parts) == 2 ? text_pattern_new(parts[0], NULL) : NULL;
    bool found = false;
    if (pattern == NULL || !text_pattern_search(pattern, parts[1], strlen(parts[1]), &found, NULL))
        return 0;
    g_autofree char *portable = portable_pattern(parts[0]);
    if (portable != NULL && !g_regex_match_simple(UNPORTABLE_TEXT, parts[1], G_REGEX_RAW, 0))
        g_assert(g_regex_match_simple(portable, parts[1], G_REGEX_RAW, 0) == found);
    return 0;
}
