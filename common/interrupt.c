#include "common/interrupt.h"

#include <stdatomic.h>

enum { POLL_MICROSECONDS = 50 * 1000 };

static atomic_bool requested;

void interrupt_request(void)
{
    requested = true;
}

bool interrupt_requested(void)
{
    return requested;
}

bool interrupt_sleep(GTimeSpan span, GError **error)
{
    const int64_t end = g_get_monotonic_time() + span;
    while (!requested) {
        const int64_t left = end - g_get_monotonic_time();
        if (left <= 0)
            return true;
        g_usleep((gulong)MIN(left, POLL_MICROSECONDS));
    }
    return FAIL(error, ERROR_INTERRUPTED, "interrupted");
}
