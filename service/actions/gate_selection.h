/* The tables that the ids and globs of `gate` stand for. No source is asked, so a glob goes by what is known. */
#pragma once

#include "service/actions/action.h"
#include "service/config/date_range.h"
#include "service/config/tables.h"

/* Everything in it is borrowed. */
typedef struct {
    const Config *config;
    Store *store;
    Signals *signals; /* or NULL */
    bool read_only;   /* a new signal counts, but is neither stamped nor stored */
} GateSources;

typedef struct {
    char *const *patterns; /* ids and globs; one or more, and then NULL */
    DateRange range;
    Severity fail_on;
    guint max_gates; /* more tables times partitions than this are refused; 0: no limit */
} GateQuestion;

/* A table, or what stands in the place of one. */
typedef struct {
    const TableConfig *table; /* NULL if there is only a reason */
    GArray *partitions;       /* Partition, of `table`; one or more */
    char *name;               /* without a table: the id or glob */
    char *reason;             /* why its gate is closed */
    bool may_come;            /* a glob whose tables are not known yet; else the reason is an error */
} GateChoice;

typedef struct {
    TableSet *tables;
    GPtrArray *choices; /* GateChoice, in the order of the patterns, each table once; one or more */
} GateSelection;

/*
 * A glob takes the tables that entries name, and those of the config's globs that the history knows or that have an
 * open signal. An id or a glob that can mean no table of the config is an error. `failure`, unless NULL, says whose
 * fault that is.
 */
GateSelection *gate_selection_new(const GateSources *sources, const GateQuestion *question, ActionFailure *failure,
                                  GError **error);
void gate_selection_free(GateSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateSelection, gate_selection_free)

/* What the gate shows for a choice that has no table. */
Status gate_choice_status(const GateChoice *choice);
