/* How every table stands for one night, as `gate '*'` would find it. Nothing is written. */
#pragma once

#include "service/actions/gate_answer.h"
#include "service/history/incidents.h"
#include "service/reports/shown_state.h"
#include "service/schedule/gate_batch.h"

typedef struct {
    const GateChoice *choice;
    const char *name;  /* the table's id, or what stands for a broken entry or a glob */
    const char *owner; /* or NULL */
    ShownState state;
    const GateState *gate; /* of its worst partition; NULL if the choice has no table */
    bool is_running;       /* a check of that partition is */
    DateRange range;       /* of its partitions */
    guint partitions;
    guint open;               /* how many of their gates are; 0 if Redis cannot be read */
    const Incident *incident; /* the open one of that partition or broken entry; or NULL */
    int64_t silenced_until;   /* or 0 */
} NightLine;

typedef struct {
    Partition day;
    bool is_latest;
    GArray *lines;         /* NightLine: worst first, and then by priority and name */
    GPtrArray *outages;    /* Incident: the open ones of connections and channels */
    guint other_incidents; /* open, of tables, and of no partition of this night */
    int64_t last_check_at; /* when the last one that was recorded ended; 0 if there is none */
    bool is_stalled;       /* work has been owed for long, and nothing does it */

    /* What the members above point into. */
    GateBatch *batch;
    GateSelection *selection;
    GPtrArray *incidents;
} Night;

/* The day that the latest night is about: yesterday, in the config's zone. */
Partition night_latest(const Config *config);

/*
 * With a `day`, each table's partitions of that day. With NULL, the latest night: those of night_latest(), and for a
 * table that is checked by the hour, the hours that have ended since.
 */
Night *night_read(const GateSources *sources, const Partition *day, GError **error);
void night_free(Night *night);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Night, night_free)
