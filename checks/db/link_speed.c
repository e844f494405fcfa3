/*
 * The server sends filler that costs it nothing to make. A table's own first rows would not do: they also come slowly
 * from a cold disk or through a selective filter, where hashing would only add to the server's work.
 *
 * The time of an empty result, one round trip, is taken off. A slow result is tried again at twice the size, since TCP
 * starts slowly on a long link however wide it is.
 */
#include "checks/db/link_speed.h"

#include "checks/db/generic.h"

#include <math.h>

enum { FILLER_ROWS = 64, FIRST_BYTES = 1 << 20, SECOND_BYTES = 2 * FIRST_BYTES };

/* A first result that took longer than this is slow beyond any doubt. */
#define CONCLUSIVE_TIME (2 * G_TIME_SPAN_SECOND)

#define EIGHT_ROWS                                                                                                     \
    "(SELECT 1 AS n UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4 UNION ALL SELECT 5 UNION ALL SELECT 6 "   \
    "UNION ALL SELECT 7 UNION ALL SELECT 8)"

static bool time_filler(Db *db, int bytes, GTimeSpan *elapsed, GError **error)
{
    g_autofree char *select =
        g_strdup_printf("SELECT REPEAT('x', %d) FROM " EIGHT_ROWS " a, " EIGHT_ROWS " b", bytes / FILLER_ROWS);
    const int64_t started = g_get_monotonic_time();
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    *elapsed = g_get_monotonic_time() - started;
    return rows != NULL;
}

static bool measure(Db *db, double *speed, GError **error)
{
    GTimeSpan round_trip = 0;
    if (!time_filler(db, 0, &round_trip, error))
        return false;
    *speed = 0;
    GTimeSpan elapsed = 0;
    for (int bytes = FIRST_BYTES; bytes <= SECOND_BYTES && *speed < FAST_LINK_SPEED && elapsed < CONCLUSIVE_TIME;
         bytes *= 2) {
        if (!time_filler(db, bytes, &elapsed, error))
            return false;
        *speed = (double)bytes * G_USEC_PER_SEC / (double)MAX(elapsed - round_trip, 1);
    }
    g_info("%s: its link gives %.1f MB/s", db->spec->name, *speed / 1e6);
    return true;
}

bool link_speed_measure(Db *db, double *speed, GError **error)
{
    GError *failure = NULL;
    if (!measure(db, speed, &failure))
        *speed = INFINITY;
    return generic_ignore_refusal(db, failure, error);
}
