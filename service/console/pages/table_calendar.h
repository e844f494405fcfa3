/* Some weeks of one table's gates, for console/calendar.html. */
#pragma once

#include "service/config/date_range.h"
#include "service/console/http/console_request.h"
#include "service/reports/table_standing.h"

#include <jansson.h>

typedef struct {
    Grain grain;
    DateRange days;
    GArray *partitions; /* Partition: those of the days that have begun. Never empty */
    Partition today;
} CalendarWindow;

/* Whole weeks up to that of `until`, or for an hourly table the days up to it. It never ends after this week. */
CalendarWindow calendar_window(Grain grain, Partition until, GTimeZone *zone);
void calendar_window_clear(CalendarWindow *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalendarWindow, calendar_window_clear)

json_t *calendar_values(const ConsoleRequest *request, const TableStanding *standing, const CalendarWindow *window,
                        GError **error);
