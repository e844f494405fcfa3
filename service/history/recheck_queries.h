/* What tick needs to find the partitions that a change of settings or waivers calls into question. */
#pragma once

#include "service/history/store.h"

/* The columns of rechecks_ask_incidents(). */
enum { INCIDENT_ID, INCIDENT_TABLE, INCIDENT_PARTITION, INCIDENT_CHECKED_UNDER, INCIDENT_RECHECKED_UNDER };

/*
 * The open incidents that a check has raised, newest partition first. Each has a row for every settings digest that
 * rechecks_note_incident() was given, or one with NULL. INCIDENT_CHECKED_UNDER is that of the partition's last attempt.
 */
void rechecks_ask_incidents(GArray *statements);

/* `*is_new` is false if the incident has closed, or had that digest already. In a transaction. */
MUST_CHECK bool rechecks_note_incident(Store *store, const char *id, const char *settings_digest, bool *is_new,
                                       GError **error);

/* The columns of rechecks_ask_lapsed(). */
enum { LAPSED_CHECK, LAPSED_TABLE, LAPSED_PARTITION, LAPSED_WITHDRAWN };

/*
 * The verdicts that rest on a waiver which has ended since `since`, and has not been renewed: each table's newest, and
 * if the waiver was withdrawn, all that were made since then too.
 */
void rechecks_ask_lapsed(GArray *statements, int64_t since, int64_t now);

/* Takes the check off that list. `*is_new` is false if it was off already. In a transaction. */
MUST_CHECK bool rechecks_note_lapsed(Store *store, int64_t check_id, bool *is_new, GError **error);

/* Whether the check has that settings digest, or is an earlier release's and has none. */
MUST_CHECK bool rechecks_was_checked_under(Store *store, int64_t check_id, const char *settings_digest, bool *same,
                                           GError **error);
