#include "service/reports/terminal/check_list.h"

#include "common/grid.h"
#include "common/units.h"
#include "service/config/tables.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"
#include "service/reports/terminal/details.h"
#include "service/reports/terminal/summary.h"

/* The history is asked before the config, since a table that has left the config keeps its checks. */
static char *find_id(const Config *config, Store *store, const char *typed, GError **error)
{
    g_autofree char *id = g_utf8_make_valid(typed, -1);
    bool recorded = false;
    if (!check_summaries_has_table(store, id, &recorded, error))
        return NULL;
    if (recorded)
        return g_steal_pointer(&id);
    g_autoptr(TableSet) tables = table_set_new(config);
    const TableConfig *table = table_set_find(tables, config, id, error);
    return table ? g_strdup(table->spec.id) : NULL;
}

static GArray *list_checks(const Config *config, Store *store, CheckFilter filter, GStringChunk *strings,
                           GError **error)
{
    g_autofree char *id = filter.table ? find_id(config, store, filter.table, error) : NULL;
    if (filter.table && !id)
        return NULL;
    filter.table = id;
    return check_summaries_list(store, &filter, strings, error);
}

bool check_list_print_json(const Config *config, Store *store, const CheckFilter *filter, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GArray) checks = list_checks(config, store, *filter, strings, error);
    if (!checks)
        return false;
    JsonWriter writer = {.out = stdout};
    json_writer_begin_object(&writer, NULL);
    json_writer_begin_array(&writer, "checks");
    for (guint i = 0; i < checks->len; i++) {
        const ListedCheck *check = &g_array_index(checks, ListedCheck, i);
        g_autoptr(TableResult) result = results_load(store, check->id, error);
        if (!result)
            return false;
        json_writer_begin_object(&writer, NULL);
        json_writer_add_members(&writer, json_pack("{sI ss ss ss? ss?}", "check", (json_int_t)check->id, "run",
                                                   check->run_id, "kind", check_kind_name(check->kind), "sync_id",
                                                   check->sync_id, "accepted", check->acceptance));
        result_write_json(&writer, result);
        json_writer_end_object(&writer);
    }
    json_writer_end_array(&writer);
    json_writer_end_object(&writer);
    return true;
}

static void add_count(Grid *grid, int64_t count)
{
    grid_add_count(grid, count > 0 ? STYLE_PLAIN : STYLE_DIM, count);
}

static void add_line(Grid *grid, const ListedCheck *check, GTimeZone *zone)
{
    g_autofree char *time = instant_local_text(check->started_at, zone);
    grid_add(grid, STYLE_DIM, "%.16s", time);
    grid_add_text(grid, summary_style(check->status, check->severity), summary_word(check->status, check->severity));
    grid_add_text(grid, STYLE_PLAIN, check->table);
    grid_add_text(grid, STYLE_PLAIN, check->partition);
    grid_add_text(grid, STYLE_PLAIN, display_depth(check->method, check->level));
    for (Side side = SOURCE; side < SIDES; side++)
        add_count(grid, check->rows.side[side]);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        add_count(grid, check->rows.kind[kind]);
    grid_add_text(grid, STYLE_DIM, check->run_id);

    const Shown rules = count_with_noun(check->broken_rules, "broken rule");
    const Shown waivers = count_with_noun(check->waivers, "waiver");
    const char *remarks[] = {check->kind == KIND_CHECK ? NULL : check_kind_name(check->kind), check->cause,
                             check->broken_rules ? rules.text : NULL, check->waivers ? waivers.text : NULL,
                             check->acceptance};
    g_autoptr(GString) remark = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            append_item(remark, "; ", "%s", remarks[i]);
    grid_add_text(grid, STYLE_PLAIN, remark->str);
}

bool check_list_print(const Config *config, Store *store, const CheckFilter *filter, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GArray) checks = list_checks(config, store, *filter, strings, error);
    if (!checks)
        return false;
    if (checks->len == 0) {
        puts("The history has no such checks yet.");
        return true;
    }
    g_autoptr(Grid) grid = grid_new("CHECKED", "RESULT", "TABLE", "PARTITION", "LEVEL", ">SOURCE", ">TARGET",
                                    ">MISSING", ">EXTRA", ">CHANGED", "RUN", "REMARK", NULL);
    for (guint i = 0; i < checks->len; i++)
        add_line(grid, &g_array_index(checks, ListedCheck, i), config->timezone);
    grid_print(grid, stdout, 0);
    if (!filter->table)
        return true;
    g_autoptr(TableResult) latest = results_load(store, g_array_index(checks, ListedCheck, 0).id, error);
    if (!latest)
        return false;
    details_print(latest, true);
    return true;
}
