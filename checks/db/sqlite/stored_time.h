/* SQLite has no type for times, so one column may hold ISO 8601 text, Unix times and Julian days. */
#pragma once

#include "checks/db/value.h"

typedef enum {
    STORED_NO_TIME,
    STORED_TEXT,         /* 2026-12-24 10:00:00, or only the date */
    STORED_TEXT_T,       /* 2026-12-24T10:00:00 */
    STORED_ZONED_TEXT,   /* 2026-12-24 10:00:00+00:00, with any offset */
    STORED_ZONED_TEXT_T, /* 2026-12-24T10:00:00Z, likewise */
    STORED_DAY_NUMBER,   /* 20261224 */
    STORED_JULIAN_DAY,   /* to the millisecond, as SQLite reads it */
    STORED_UNIX_SECONDS, /* each of these four to the microsecond, unless it is an integer */
    STORED_UNIX_MILLIS,
    STORED_UNIX_MICROS,
    STORED_UNIX_NANOS,
    STORED_TIME_FORMS
} StoredTimeForm;

/*
 * As moment_parse(), for a value of any form. A number's size decides its unit, and it is MOMENT_ZONED. But with
 * `among_dates`, one that is a midnight in UTC, or a whole Julian day, is MOMENT_DATE.
 */
MomentShape stored_time_read(const Value *value, bool among_dates, Moment *moment);

StoredTimeForm stored_time_form(const Value *value);

/*
 * The nearest value of that form to a time, which is given both as an instant and as a date or a wall time. It may not
 * read back as the same time. Text is kept in `buffer`.
 */
Value stored_time_write(StoredTimeForm form, Moment utc, const Value *wall, GString *buffer);
