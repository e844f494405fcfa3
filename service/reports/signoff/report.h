/* The sign-off report of a run, a range of dates or a diff. */
#pragma once

#include "service/config/config.h"
#include "service/config/date_range.h"
#include "service/history/store.h"
#include "service/reports/signoff/provenance.h"

typedef struct {
    char *run_id;           /* NULL for a report of dates */
    char *days;             /* those dates, as text; else NULL */
    bool unfinished;        /* the run was stopped, or still goes on */
    GPtrArray *results;     /* TableResult, worst first; they may be summaries */
    GPtrArray *absent;      /* the ids of configured tables that have no result; or NULL */
    GHashTable *dated;      /* the ids of those whose only filters pick a day or an hour; or NULL */
    GPtrArray *notes;       /* strings: what else was left out; or NULL */
    GPtrArray *objects;     /* ObjectResult, of a migration; else NULL. Borrowed */
    Provenance *provenance; /* NULL for a report of dates */
    const TableSpec *spec;  /* the settings that all of a diff's tables share; else NULL. Borrowed */
    GTimeZone *timezone;    /* borrowed */
    Language language;      /* of its page */
} Report;

/* With no `id`, of the run that recorded the last check. */
Report *report_load_run(const Config *config, Store *store, const char *id, GError **error);

/* Each partition's latest check, whichever run made it. */
Report *report_load_dates(const Config *config, Store *store, DateRange range, GError **error);

void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
