#include "service/console/pages/partition_hours.h"

#include "alerting/console_links.h"
#include "service/actions/gate_answer.h"

static json_t *hour_values(const ConsoleRequest *request, const char *id, Partition hour,
                           const PartitionStanding *standing)
{
    char label[PARTITION_LABEL_SIZE];
    g_autofree char *link = console_link_partition(request->config->console.base, id, partition_label(hour, label));
    g_autofree char *time = partition_format(hour, "%H:%M");
    return json_pack("{ss ss so sb sb}", "link", link, "time", time, "state", partition_standing_json(standing),
                     "has_gate", standing->gate != NULL, "open",
                     standing->gate && gate_is_open(standing->gate, SEVERITY_WARNING));
}

bool partition_hours_add(const ConsoleRequest *request, const PartitionView *view, json_t *values, GError **error)
{
    const TableConfig *table = view->table->table;
    const TableSpec hourly = {.grain = GRAIN_HOUR,
                              .timezone = table ? table->spec.timezone : request->config->timezone};
    g_autoptr(GArray) hours = dates_partitions((DateRange){.first = view->partition, .last = view->partition}, &hourly);
    g_auto(PartitionStanding) standing = {0};
    json_t *list = json_array();
    json_object_set_new(values, "hours", list);
    for (guint i = 0; i < hours->len; i++) {
        const Partition hour = g_array_index(hours, Partition, i);
        if (!partition_standing_read(request, view->table->id, table, hour, &standing, error))
            return false;
        json_array_append_new(list, hour_values(request, view->table->id, hour, &standing));
    }
    if (standing.gate_failure)
        json_object_set_new(values, "gate_failure", json_string(standing.gate_failure->message));
    return true;
}
