#include "checks/model/result_json.h"
#include "common/grid.h"
#include "common/units.h"
#include "service/commands/subject.h"
#include "service/config/date_range.h"
#include "service/history/results.h"
#include "service/reports/terminal/summary.h"

enum { DEFAULT_LIMIT = 30, MAX_LIMIT = 100000 };
enum { ID, RUN, KIND, SYNC, TIME, TABLE, PARTITION, STATUS, SEVERITY, LEVEL, COUNTS, ACCEPTED = COUNTS + 5, CAUSE };

#define LISTING                                                                                                        \
    "SELECT id, run_id, kind, sync_id, started_at, table_id, partition_id, status, severity, level, source_rows,"      \
    " target_rows, missing_rows, extra_rows, changed_rows,"                                                            \
    " (SELECT 'accepted by ' || accepted_by || ': ' || reason FROM acceptances a WHERE a.table_id = c.table_id"        \
    "  AND a.partition_id = c.partition_id AND a.check_id = c.id ORDER BY a.id DESC LIMIT 1),"                         \
    " (SELECT code FROM causes WHERE check_id = c.id AND ordinal = 0)"                                                 \
    " FROM checks c WHERE partition_id >= ? AND partition_id <= ?"

/* A table that has left the config keeps its history. */
static const char *find_id(const Config *config, TableSet *tables, Store *store, const char *id, GError **error)
{
    g_autoptr(Rows) known =
        store_query(store, "SELECT 1 FROM checks WHERE table_id = ? LIMIT 1", ARGS(arg_text(id)), error);
    if (!known || known->count)
        return known ? id : NULL;
    const TableConfig *table = table_set_find(tables, config, id, error);
    return table ? table->spec.id : NULL;
}

static Rows *list_checks(const Invocation *call, const Config *config, Store *store, GError **error)
{
    int64_t limit = DEFAULT_LIMIT;
    DateRange range = {0};
    bool dated = option_given(call, "date");
    if (!option_integer(call, "limit", 1, MAX_LIMIT, &limit, error) ||
        (dated && !dates_parse(option_text(call, "date"), config->timezone, &range, error)))
        return NULL;
    char first[PARTITION_LABEL_SIZE] = "0000";
    char last[PARTITION_LABEL_SIZE] = "9999";
    if (dated)
        dates_label_bounds(range, first, last);
    if (call->argument_count == 0)
        return store_query(store, LISTING " ORDER BY id DESC LIMIT ?",
                           ARGS(arg_text(first), arg_text(last), arg_int(limit)), error);
    g_autoptr(TableSet) tables = table_set_new(config);
    g_autofree char *typed = g_utf8_make_valid(call->arguments[0], -1);
    const char *id = find_id(config, tables, store, typed, error);
    return id ? store_query(store, LISTING " AND table_id = ? ORDER BY id DESC LIMIT ?",
                            ARGS(arg_text(first), arg_text(last), arg_text(id), arg_int(limit)), error)
              : NULL;
}

static bool print_json(Store *store, const Rows *rows, GError **error)
{
    g_autoptr(json_t) checks = json_array();
    for (size_t i = 0; i < rows->count; i++) {
        g_autoptr(TableResult) result = results_load(store, rows_int(rows, i, ID), error);
        if (!result)
            return false;
        json_t *object = json_pack("{sI ss ss ss? ss?}", "check", (json_int_t)rows_int(rows, i, ID), "run",
                                   rows_text(rows, i, RUN), "kind", rows_text(rows, i, KIND), "sync_id",
                                   rows_text(rows, i, SYNC), "accepted", rows_text(rows, i, ACCEPTED));
        json_object_update_new(object, result_to_json(result, DETAIL_ALL));
        json_array_append_new(checks, object);
    }
    command_print_json(json_pack("{sO}", "checks", checks));
    return true;
}

static void add_line(Grid *grid, const Rows *rows, size_t row, GTimeZone *zone)
{
    Status status = STATUS_ERROR;
    Severity severity = SEVERITY_NONE;
    status_parse(rows_text(rows, row, STATUS), &status);
    severity_parse(rows_text(rows, row, SEVERITY), &severity);
    g_autofree char *time = instant_local_text(rows_time(rows, row, TIME), zone);
    grid_add(grid, STYLE_DIM, "%.16s", time);
    grid_add_text(grid, summary_style(status, severity), summary_word(status, severity));
    grid_add_text(grid, STYLE_PLAIN, rows_text(rows, row, TABLE));
    grid_add_text(grid, STYLE_PLAIN, rows_text(rows, row, PARTITION));
    grid_add_text(grid, STYLE_PLAIN, rows_text(rows, row, LEVEL));
    for (size_t column = COUNTS; column < ACCEPTED; column++)
        grid_add_count(grid, rows_count(rows, row, column) > 0 ? STYLE_PLAIN : STYLE_DIM,
                       rows_count(rows, row, column));
    grid_add_text(grid, STYLE_DIM, rows_text(rows, row, RUN));

    const char *kind = rows_text(rows, row, KIND);
    const char *remarks[] = {strcmp(kind, "check") == 0 ? NULL : kind, rows_text(rows, row, CAUSE),
                             rows_text(rows, row, ACCEPTED)};
    g_autoptr(GString) remark = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            g_string_append_printf(remark, "%s%s", remark->len ? "; " : "", remarks[i]);
    grid_add_text(grid, STYLE_PLAIN, remark->str);
}

static bool print_text(const Invocation *call, const Config *config, Store *store, const Rows *rows, GError **error)
{
    if (rows->count == 0) {
        puts("The history has no such checks yet.");
        return true;
    }
    g_autoptr(Grid) grid = grid_new("CHECKED", "RESULT", "TABLE", "PARTITION", "LEVEL", ">SOURCE", ">TARGET",
                                    ">MISSING", ">EXTRA", ">CHANGED", "RUN", "REMARK", NULL);
    for (size_t i = 0; i < rows->count; i++)
        add_line(grid, rows, i, config->timezone);
    grid_print(grid, stdout, 0);
    if (call->argument_count == 0)
        return true;
    g_autoptr(TableResult) latest = results_load(store, rows_int(rows, 0, ID), error);
    if (latest)
        details_print(latest, true);
    return latest != NULL;
}

static ExitStatus history(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    g_autoptr(Rows) rows = store ? list_checks(call, config, store, error) : NULL;
    bool printed = rows && (call->json ? print_json(store, rows, error) : print_text(call, config, store, rows, error));
    return printed ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_history = {
    .name = "history",
    .arguments = "[TABLE]",
    .max_arguments = 1,
    .summary = "List recorded checks, newest first; for one table, the latest in full",
    .examples = "  odsrecon history\n"
                "  odsrecon history orders --date 2026-12-24\n",
    .options =
        (const CommandOption[]){
            {"date", "D", "Only these partitions: " DATE_HELP},
            {"limit", "N", "How many checks to list; default 30"},
            {0},
        },
    .run = history,
};
