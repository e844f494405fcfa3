/* Compares the tables of two databases, with no config and no history. */
#pragma once

#include "checks/db/identity.h"
#include "checks/run/check.h"

typedef struct {
    GPtrArray *results; /* ObjectResult */
    bool broke_off;     /* they say why */
} DiffObjects;

typedef struct {
    CheckRequest check;                /* its table has the settings of every table, but no name or connections */
    const ConnectionSpec *connections; /* SIDES of them */
    char *const *wanted;               /* as for diff_tables_new() */
    char *const *ignored;              /* globs; or NULL */
    ResourceLimits limits;
    DiffObjects *objects; /* for a migration, where diff_run() adds them; else NULL */

    /* For a report. diff_run() fills in each that is not NULL. */
    DbIdentity *identities;   /* SIDES of them */
    GPtrArray *ignored_names; /* strings: what `ignored` kept out of a comparison of whole databases */
} DiffRequest;

/*
 * TableResult, which may be summaries. Adds to `notes` a string for each table or view that a comparison of whole
 * databases leaves out.
 */
GPtrArray *diff_run(const DiffRequest *diff, GPtrArray *notes, GError **error);

/* Adds to `notes` which tables the request left out, for a reader who does not see the command line. */
void diff_note_scope(const DiffRequest *diff, GPtrArray *notes);
