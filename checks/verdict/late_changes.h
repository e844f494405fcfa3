/*
 * With no as_of, no row is in flight, and a source that has moved on looks like a sync that failed. These tell the
 * reader so. They excuse nothing: the status and the severity stay as they were graded.
 */
#pragma once

#include "checks/verdict/evidence.h"

/*
 * When the source last updated the row, if that was after the partition's end and after all that the target has, and
 * an as_of could put the row in flight. Otherwise 0, as also if the check has an as_of.
 */
int64_t late_change_time(const Plan *plan, const Measures *measures, const ClassifiedPair *pair);

/* Whether the example is a late change that is so recent that no sync need have brought it yet. */
bool late_change_is_recent(const Example *example);

/* Adds the cause maybe_in_flight for the recent ones. Without an updated_column to tell by, it adds a note. */
void late_changes_report(const DiffEvidence *evidence, TableResult *result);

/*
 * Where only the sides' latest update times show that the target is behind: adds maybe_in_flight, and returns true, if
 * the source's may be that of a recent late change.
 */
bool late_changes_report_lag(const DiffEvidence *evidence, int64_t seconds, TableResult *result);

/* What to do about a cause that rests on these rows: `advice`, after a word of doubt if all are late changes. */
char *late_changes_advise(const TopK *examples, const char *advice);
