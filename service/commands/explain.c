#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/grid.h"
#include "common/terminal.h"
#include "common/units.h"
#include "service/commands/subject.h"
#include "service/history/waivers.h"
#include "service/schedule/check_request.h"
#include "service/schedule/timetable.h"

static void add_time(GPtrArray *fields, const char *name, const TableConfig *table, int64_t micros)
{
    g_autofree char *text = micros ? instant_local_text(micros, table->spec.timezone) : NULL;
    if (text)
        fields_add(fields, name, text);
}

static void add_schedule(GPtrArray *fields, const Subject *subject, Partition partition)
{
    const TableConfig *table = subject->table;
    g_autofree char *key = table->signal ? signals_key(subject->signals, table->spec.id, partition) : NULL;
    if (key)
        fields_add(fields, "signal", key);
    add_time(fields, "due", table, timetable_check_time(table, partition));
    add_time(fields, "deadline", table, timetable_deadline(table, partition));
}

/* `explain` must work where the history cannot be had, and must not create one. */
static GPtrArray *read_waivers(const Invocation *call, const char *table, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    if (!config)
        return NULL;
    const char *path = store_sqlite_path(config->history);
    if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
        return waivers_new();
    g_autoptr(Store) store = store_open(config->history, error);
    return store ? waivers_in_force(store, table, clock_now(), error) : NULL;
}

static void add_waivers(GPtrArray *fields, const TableConfig *table, const GPtrArray *waivers, const GError *failure)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (failure)
        g_string_printf(text, "not known: %s", failure->message);
    for (guint i = 0; waivers && i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];
        g_autofree char *subject = waiver_subject(waiver);
        g_autofree char *until = instant_local_text(waiver->ends_at, table->spec.timezone);
        g_string_append_printf(text, "%s%s, until %.16s (%s: %s)", i > 0 ? "\n" : "", subject, until,
                               waiver->created_by, waiver->reason);
    }
    if (text->len > 0)
        fields_add(fields, "waivers", text->str);
}

static void print_json(const GPtrArray *fields, const char *table, const char *partition)
{
    json_t *object = json_pack("{ss ss}", "table", table, "partition", partition);
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        g_autofree char *name = g_strdelimit(g_strdup(field->name), " ", '_');
        json_object_set_new(object, name, field->value ? json_string(field->value) : json_null());
    }
    command_print_json(object);
}

static void print_text(const GPtrArray *fields, const char *table, const char *partition)
{
    terminal_print(stdout, STYLE_BOLD, "%s %s\n", table, partition);
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        g_auto(GStrv) lines = g_strsplit(field->value ? field->value : "none", "\n", -1);
        for (char **line = lines; *line; line++) {
            grid_add_text(grid, STYLE_DIM, line == lines ? field->name : NULL);
            grid_add_text(grid, STYLE_PLAIN, *line);
        }
    }
    grid_print(grid, stdout, 2);
}

static ExitStatus explain(const Invocation *call, GError **error)
{
    g_autoptr(Subject) subject = subject_load(call, NEEDS_CONNECTIONS | NEEDS_NO_HISTORY, false, error);
    if (!subject)
        return EXIT_ERROR;
    Partition partition = g_array_index(subject->partitions, Partition, 0);
    CheckRequest request = check_request_default(&subject->table->spec, &partition);
    request.baseline_reason = signal_baseline_reason(subject->table, partition);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) waivers = read_waivers(call, subject->table->spec.id, &failure);
    request.waivers = waivers;
    g_autoptr(GPtrArray) fields =
        option_level(call, "level", &request.level, error) ? check_explain(&request, error) : NULL;
    if (!fields)
        return EXIT_ERROR;
    add_schedule(fields, subject, partition);
    add_waivers(fields, subject->table, waivers, failure);
    char label[PARTITION_LABEL_SIZE];
    (call->json ? print_json : print_text)(fields, subject->table->spec.id, partition_label(partition, label));
    return EXIT_PASSED;
}

const Command command_explain = {
    .name = "explain",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Show how a table would be checked, and the SQL, without reading its rows",
    .examples = "  odsrecon explain orders --date 2026-12-24\n",
    .options =
        (const CommandOption[]){
            {"date", "D", "The partition to plan for; default yesterday"},
            {"level", "L1|L2|L3", "In place of the table's own"},
            {0},
        },
    .run = explain,
};
