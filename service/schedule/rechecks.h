/*
 * Has a partition checked again, once, when what its verdict rests on has changed: an open incident whose table has
 * other settings or waivers, or a verdict whose waiver has ended. This only makes it due; tick then checks it as any
 * other.
 */
#pragma once

#include "service/config/tables.h"
#include "service/schedule/tracked_partition.h"

/* Everything in it is borrowed, but `tables`. */
typedef struct {
    const Config *config;
    Store *store;
    Signals *signals; /* or NULL */
    TableSet *tables; /* made when it is needed. It asks no source what tables a glob gives */
    guint incidents;  /* how many it has made due */
} Rechecks;

void rechecks_clear(Rechecks *rechecks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rechecks, rechecks_clear)

/*
 * Tick's part, in one round trip if there is nothing to do. It also queues the notice of each waiver that is about to
 * end. `jobs` are those that tick has found so far. Returns the TrackedPartition that it made due; NULL on failure.
 */
GArray *rechecks_plan(Rechecks *rechecks, const GArray *jobs, GError **error);

/* Closes the gates that a withdrawn waiver of the table had opened, until they are checked again. Returns likewise. */
GArray *rechecks_plan_withdrawal(Rechecks *rechecks, const char *table, GError **error);
