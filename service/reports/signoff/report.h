/* The sign-off report of a run or a diff. */
#pragma once

#include "service/commands/command.h"

typedef struct {
    const char *run_id;       /* NULL for a report of days */
    const char *days;         /* then, which */
    bool unfinished;          /* the run was stopped, or still goes on */
    const GPtrArray *results; /* TableResult, worst first */
    const GPtrArray *absent;  /* the ids of configured tables that have no result; or NULL */
    const GPtrArray *notes;   /* strings: what else was left out; or NULL */
    GTimeZone *timezone;
} Report;

#define HTML_HELP "Also write the sign-off report, as one page that works offline"
#define CSV_HELP "Also write the differing rows, for a spreadsheet"

/* Writes the files that the call asks for, if any. */
MUST_CHECK bool report_write(const Invocation *call, const Report *report, GError **error);

GString *report_html(const Report *report);
GString *report_csv(const Report *report);

/* What table.html shows of one result, with at most `limit` rows and groups. */
json_t *report_table_values(const TableResult *result, guint limit, GTimeZone *zone);
