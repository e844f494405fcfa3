/*
 * SQL functions by which a query reads a stored time just as the comparison does. Each gives text that sorts by time,
 * such as 2026-12-24 10:00:00.5, or NULL for a value that is no time.
 *
 *   odsrecon_utc(VALUE, ZONE[, DATE_ZONE])  The instant, in UTC. A time with no offset is in ZONE, and a bare date is
 *                                           its midnight in DATE_ZONE, or else in ZONE.
 *   odsrecon_date(VALUE, ZONE)              For a column of dates: the wall time in ZONE.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Every SQLite session that the process opens from now on has them, also one of an ODBC driver that shares our library.
 */
void time_functions_register(void);

/* Their calls on an SQL expression. */
char *time_functions_utc(const char *expression, GTimeZone *zone, GTimeZone *date_zone);
char *time_functions_date(const char *expression, GTimeZone *zone);

/* Whether SQL of the user's names one of them. */
bool time_functions_are_called(const char *sql);
