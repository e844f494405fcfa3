/* Any text as a duration and as a size. */
#include "common/units.h"
#include "tests/fuzz/fuzz.h"

#define CENTURY (36600 * G_TIME_SPAN_DAY)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    GError *error = NULL;
    GTimeSpan span = 0;
    if (fuzz_outcome(duration_parse(text, &span, &error), &error)) {
        g_assert(span >= 0 && span <= CENTURY);
        g_free(duration_text(span));

        /* Parts add up. */
        g_autofree char *longer = g_strconcat("1d", text, NULL);
        GTimeSpan sum = 0;
        g_assert(!duration_parse(longer, &sum, NULL) || sum == span + G_TIME_SPAN_DAY);
    }
    uint64_t bytes = 0;
    if (fuzz_outcome(size_parse(text, &bytes, &error), &error))
        g_assert(bytes <= INT64_MAX);
    return 0;
}
