/* The partition that an address names, where it stands, and which of its checks is shown. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/history/check_excerpt.h"
#include "service/reports/shown_state.h"
#include "service/reports/table_standing.h"
#include "service/schedule/gate_state.h"

/* Start with {0}. */
typedef struct {
    GateState *gate;      /* NULL if the config gives it none, or it cannot be read */
    GError *gate_failure; /* why it cannot be read; or NULL */
    PartitionState state; /* the gate's, or else the history's */
} PartitionStanding;

/* With no `table`, or after a `gate_failure` in an earlier call, it reads only the history. It writes nothing. */
MUST_CHECK bool partition_standing_read(const ConsoleRequest *request, const char *id, const TableConfig *table,
                                        Partition partition, PartitionStanding *standing, GError **error);
void partition_standing_clear(PartitionStanding *standing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PartitionStanding, partition_standing_clear)

/* The check that decides its gate, or else the one that says most about it. Its id is 0 if there is none. */
const CheckSummary *partition_standing_check(const PartitionStanding *standing);

/* For console/state.html: its gate's state, or else that check's. JSON's null if it has neither. */
json_t *partition_standing_json(const PartitionStanding *standing);

typedef struct {
    TableStanding *table;
    Partition partition;
    char label[PARTITION_LABEL_SIZE];
    char *link;            /* to its page */
    bool stands_for_hours; /* it is a day of a table whose partitions are hours */
    PartitionStanding standing;
    CheckExtent shown; /* ?check=, or else partition_standing_check(); its id is 0 if there is none */
} PartitionView;

/* From the route's {table} and {partition}. What does not exist is refused with 404. */
PartitionView *partition_view_load(const ConsoleRequest *request, ConsoleResponse *response, GError **error);
void partition_view_free(PartitionView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartitionView, partition_view_free)

/* False if ?check= names another check than the page would show without it. */
bool partition_view_is_current(const PartitionView *view);

/* The address that shows one of its checks, as a JSON string. */
json_t *partition_view_check_link(const PartitionView *view, int64_t check_id);
