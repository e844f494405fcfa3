/* Compares what two databases hold besides rows, once their tables have been checked. */
#pragma once

#include "checks/model/object_result.h"
#include "checks/objects/table_pair.h"

typedef enum { SCOPE_WANTED, SCOPE_IGNORED, SCOPE_NOT_ASKED_FOR } ObjectScope;

typedef struct {
    const TableSpec *common; /* the settings and connections of every table */
    const GPtrArray *pairs;  /* TablePair */
    bool shares_catalog;     /* both sides are one database */

    /* Asked of each of the source's views, routines and sequences that belong to no table. */
    ObjectScope (*scope)(const void *context, const char *schema, bool is_own_schema, const char *name);
    const void *context;
} ObjectRequest;

/*
 * Adds ObjectResult to `results`, worst first, and strings to `notes`. What a server refuses to show is not_compared.
 * After any other failure, `results` says of each kind that it was not compared to the end.
 */
MUST_CHECK bool object_diff(const ObjectRequest *request, GPtrArray *results, GPtrArray *notes, GError **error);
