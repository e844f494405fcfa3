/* How a report's results came about: when, by which program, from which databases, and with which options. */
#pragma once

#include "checks/db/identity.h"
#include "checks/model/result_json.h"

/* It owns its strings, which are valid UTF-8 and hold no secret. */
typedef struct {
    char *command;
    char *version; /* of the odsrecon that ran */
    char *host;    /* where it ran */
    int64_t started_at;
    int64_t finished_at; /* 0 if it has not */

    /* Only a diff knows these. The history does not keep them. */
    char *url[SIDES]; /* see shown_url.h */
    DbIdentity side[SIDES];
    json_t *tables;  /* those that were asked for by name */
    json_t *options; /* from each one's name to its value, or to null if it is not set */
    json_t *given;   /* the names of those on the command line, as keys */
} Provenance;

/* Copies its arguments. */
Provenance *provenance_new(const char *command, const char *version, const char *host, int64_t started_at);

/* For a diff that this process runs. `arguments` are the two URLs, which must be valid, and then any tables. */
Provenance *provenance_of_diff(char *const *arguments, int64_t started_at);
void provenance_free(Provenance *provenance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provenance, provenance_free)

/* `value` may be NULL. */
void provenance_set_option(Provenance *provenance, const char *name, const char *value, bool given);

/* The value of an option that was on the command line; else NULL. */
const char *provenance_given_option(const Provenance *provenance, const char *name);

/* Members for a diff's JSON. */
json_t *provenance_json(const Provenance *provenance);

/* For provenance.html and options.html. */
json_t *provenance_page_values(const Provenance *provenance, GTimeZone *zone);
