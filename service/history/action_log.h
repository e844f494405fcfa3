/* The `actions` table: who did what. It holds no row's key or value, so every user may read it. */
#pragma once

#include "service/history/store.h"

typedef enum {
    LOGGED_ACK,
    LOGGED_CLOSE,
    LOGGED_SILENCE,
    LOGGED_END_SILENCE,
    LOGGED_ACCEPT,
    LOGGED_WAIVE,
    LOGGED_END_WAIVER,
    LOGGED_SIGNAL,
    LOGGED_CHECK,
    LOGGED_KINDS,
} LoggedKind;

typedef enum {
    VIA_UNKNOWN, /* it is older than this table */
    VIA_COMMAND,
    VIA_PAGE,
    VIA_API,
} ActionVia;

typedef struct {
    LoggedKind kind;
    const char *subject;   /* a table's id, a connection or a channel; for an ack or a silence, a glob too */
    const char *partition; /* NULL for all */
    const char *detail;    /* "column coupon", "key id" or "rule NAME"; a signal's status; what was accepted; or NULL */
    const char *reason;    /* or NULL */
    const char *person;
    int64_t acted_at; /* action_log_add() takes it from the clock */
    int64_t ends_at;  /* of a silence or a waiver; else 0 */
    ActionVia via;
} LoggedAction;

const char *logged_kind_name(LoggedKind kind);
const char *action_via_name(ActionVia via); /* NULL if it is unknown */

/* Call it in the transaction that makes the change, if there is one. */
MUST_CHECK bool action_log_add(Store *store, const LoggedAction *action, GError **error);

typedef struct {
    const char *table;
    const char *partition; /* NULL for all of the table's actions but its signals */

    /* With a partition: an action on the whole table is given if it was in force between these. 0: no bound. */
    int64_t from;
    int64_t until;
    guint limit;
} ActionLogQuery;

/*
 * An array of the newest LoggedAction, newest first, whose texts are in `strings`; NULL on failure. It takes in those
 * made by a glob, and for an hour those made on its day. One round trip.
 */
GArray *action_log_read(Store *store, const ActionLogQuery *query, GStringChunk *strings, GError **error);

/* Those on a partition stay as long as its line of `partitions`, and a silence or a waiver counts from its end. */
MUST_CHECK bool action_log_prune(Store *store, int64_t before, GError **error);
