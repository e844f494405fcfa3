/*
 * Follows each table's timetable. The history keeps a table's first partition whose set time or deadline is yet to
 * come, and each tick marks as due those whose time has come since, so that a kill loses none.
 */
#pragma once

#include "service/schedule/checker.h"

bool table_has_timetable(const TableConfig *table);

/* `tables` holds TableConfig. It writes nothing unless a time has come, or a timetable is ahead of the clock. */
MUST_CHECK bool timetables_advance(const Checker *checker, const GPtrArray *tables, GError **error);
