#include "checks/model/result_json.h"
#include "checks/run/check.h"
#include "common/clock.h"
#include "service/commands/subject.h"
#include "service/history/waivers.h"
#include "service/schedule/check_request.h"
#include "service/schedule/snapshots.h"

#include <inttypes.h>

typedef struct {
    const Invocation *call;
    const Subject *subject;
    Store *store;
    ResourceBudget *budget;
    char **overwrite; /* or NULL */
    FILE *out;
    RepairSummary total;
} RepairCall;

/* `*running` if a sync is writing the partition. Rows that changed after the last sync are the next one's to bring. */
static bool find_as_of(const RepairCall *repair, Partition partition, int64_t *as_of, bool *running, GError **error)
{
    const Subject *subject = repair->subject;
    const TrackedPartition tracked =
        tracked_partition(subject->config, repair->store, subject->signals, subject->table, partition);
    const bool forced = option_given(repair->call, "force");
    g_auto(Observation) seen = {0};
    if (!(forced ? tracked_read(&tracked, &seen.state, error)
                 : tracked_observe(&tracked, SAVE_SIGNAL_IF_POSSIBLE, &seen, error)))
        return false;
    if (seen.redis_error) {
        g_propagate_error(error, g_steal_pointer(&seen.redis_error));
        return false;
    }
    const Signal sync = forced || !subject->table->signal ? signal_none() : seen.state.sync;
    *running = sync.status == SIGNAL_RUNNING;
    *as_of = sync_as_of(subject->table, &sync, &seen.state);
    if (!*as_of)
        *as_of = seen.state.attempt.as_of;
    return option_instant(repair->call, "as-of", subject->config->timezone, as_of, error);
}

static bool refuse_old_snapshot(const RepairCall *repair, Partition partition, GError **error)
{
    const TableSpec *spec = &repair->subject->table->spec;
    PartitionState state;
    SnapshotAge age = SNAPSHOT_CURRENT;
    if (!partitions_read(repair->store, spec->id, partition, &state, error))
        return false;
    if (!snapshot_age(repair->store, spec, partition, &state, false, &age, error))
        return false;
    if (age == SNAPSHOT_CURRENT || (age == SNAPSHOT_UNRECORDED && option_given(repair->call, "force")))
        return true;
    char label[PARTITION_LABEL_SIZE];
    return FAIL(error, ERROR_USAGE,
                "%s %s is a superseded snapshot: a later one has been checked, so the source no longer shows that "
                "day; %s",
                spec->id, partition_label(partition, label),
                age == SNAPSHOT_UNRECORDED ? "to fill it with today's rows, use --force" : "restore it from a backup");
}

static ExitStatus repair_partition(RepairCall *repair, Partition partition, GError **error)
{
    const TableConfig *table = repair->subject->table;
    const char *no_source = signal_baseline_reason(table, partition);
    if (no_source) {
        error_set(error, ERROR_USAGE, "%s cannot be repaired from the source, since %s", table->spec.id, no_source);
        return EXIT_ERROR;
    }
    if (!refuse_old_snapshot(repair, partition, error))
        return EXIT_ERROR;
    CheckRequest request = check_request_default(&table->spec, &partition);
    bool running = false;
    if (!find_as_of(repair, partition, &request.as_of, &running, error))
        return EXIT_ERROR;
    if (running) {
        g_message("%s: the sync is running, so wait for it, or use --force", table->spec.id);
        return EXIT_NOT_READY;
    }
    g_autoptr(GPtrArray) waivers = waivers_in_force(repair->store, table->spec.id, clock_now(), error);
    if (!waivers)
        return EXIT_ERROR;
    request.waivers = waivers;
    g_auto(RepairSummary) summary = {0};
    if (!check_repair(repair->budget, &request, repair->overwrite, repair->out, &summary, error))
        return EXIT_ERROR;
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        repair->total.fixed[kind] += summary.fixed[kind];
    repair->total.in_flight += summary.in_flight;
    repair->total.waived += summary.waived;
    repair->total.unsafe += summary.unsafe;
    for (guint i = 0; i < summary.transformed->len; i++)
        if (!g_ptr_array_find_with_equal_func(repair->total.transformed, summary.transformed->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(repair->total.transformed, g_utf8_make_valid(summary.transformed->pdata[i], -1));
    return EXIT_PASSED;
}

static void report(const RepairCall *repair, const char *script)
{
    const RepairSummary *total = &repair->total;
    const char *id = repair->subject->table->spec.id;
    if (script) {
        g_autofree char *valid = g_utf8_make_valid(script, -1);
        command_print_json(json_pack(
            "{ss ss sI sI sI sI sI sI so}", "table", id, "sql", valid, "missing", (json_int_t)total->fixed[ROW_MISSING],
            "extra", (json_int_t)total->fixed[ROW_EXTRA], "changed", (json_int_t)total->fixed[ROW_CHANGED], "in_flight",
            (json_int_t)total->in_flight, "waived", (json_int_t)total->waived, "unsafe", (json_int_t)total->unsafe,
            "transformed_columns", strings_json(total->transformed)));
        return;
    }
    fflush(stdout);
    g_message("%s: this repairs %" PRId64 " missing, %" PRId64 " extra and %" PRId64 " changed rows. Nothing was run.",
              id, total->fixed[ROW_MISSING], total->fixed[ROW_EXTRA], total->fixed[ROW_CHANGED]);
    if (total->in_flight)
        g_message("rows in flight, which it leaves alone: %" PRId64, total->in_flight);
    if (total->waived)
        g_message("rows that waivers cover, which it leaves alone: %" PRId64, total->waived);
    for (guint i = 0; i < total->transformed->len; i++)
        g_warning("it leaves %s alone, since the sync seems to change it; --overwrite writes the source's values",
                  (const char *)total->transformed->pdata[i]);
    if (total->unsafe)
        g_warning("rows that it cannot repair safely: %" PRId64 "; its comments say why", total->unsafe);
}

static ExitStatus run_repair(const Invocation *call, GError **error)
{
    g_autoptr(Subject) subject = subject_load(call, NEEDS_CONNECTIONS | NEEDS_SIGNALS, true, error);
    g_autoptr(Store) store = subject ? store_open(subject->config->history, error) : NULL;
    if (!store)
        return EXIT_ERROR;
    g_autoptr(ResourceBudget) budget = resource_budget_new(&subject->config->limits);
    g_autofree char *script = NULL;
    size_t size = 0;
    g_auto(GStrv) overwrite =
        option_given(call, "overwrite") ? g_strsplit(option_text(call, "overwrite"), ",", 0) : NULL;
    g_autoptr(GPtrArray) transformed = g_ptr_array_new_with_free_func(g_free);
    RepairCall repair = {
        .call = call,
        .subject = subject,
        .store = store,
        .budget = budget,
        .overwrite = overwrite,
        .total = {.transformed = transformed},
        .out = call->json ? open_memstream(&script, &size) : stdout,
    };
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < subject->partitions->len && status == EXIT_PASSED; i++)
        status = repair_partition(&repair, g_array_index(subject->partitions, Partition, i), error);
    if (call->json)
        fclose(repair.out);
    if (status == EXIT_PASSED)
        report(&repair, script);
    return status;
}

const Command command_repair = {
    .name = "repair",
    .arguments = "TABLE --date D",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Print the SQL that would fix the target; it is never run",
    .examples = "  odsrecon repair orders --date 2026-12-24 > fix.sql\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"as-of", "TIME", "Leave rows that the source changed after this; default the sync's"},
            {"overwrite", "COLUMNS", "Write these columns even if waived, or the sync seems to change them; globs"},
            {"force", NULL, "Do not look at the signal"},
            {0},
        },
    .run = run_repair,
};
