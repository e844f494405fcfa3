#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/grid.h"
#include "common/names.h"
#include "common/units.h"
#include "service/commands/command.h"
#include "service/history/waivers.h"
#include "service/schedule/rechecks.h"
#include "service/setup/waiver_subjects.h"

#define LONGEST_WAIVER (366 * G_TIME_SPAN_DAY)

/* It is quoted in every result that the waiver excuses, and in alerts. */
enum { MAX_REASON_CHARACTERS = 500 };

typedef struct {
    const Invocation *call;
    Config *config;
    Store *store;
    TableSet *tables;
    const TableConfig *table; /* NULL in a list of all tables' waivers */
    GPtrArray *waivers;       /* Waiver: those that the command is about */
    char *person;
    char *reason;
    GTimeSpan span;
} WaiveCall;

static void waive_call_clear(WaiveCall *waive)
{
    g_clear_pointer(&waive->waivers, g_ptr_array_unref);
    g_clear_pointer(&waive->tables, table_set_free);
    g_clear_pointer(&waive->store, store_close);
    g_clear_pointer(&waive->config, config_free);
    g_free(waive->person);
    g_free(waive->reason);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaiveCall, waive_call_clear)

static bool read_subjects(WaiveCall *waive, GError **error)
{
    int kinds = 0;
    waive->waivers = waivers_new();
    for (WaiverKind kind = 0; kind < WAIVER_KINDS; kind++) {
        char *const *texts = option_values(waive->call, waiver_kind_name(kind));
        kinds += texts != NULL;
        for (; texts && *texts; texts++) {
            Waiver *waiver = waiver_subject_parse(kind, *texts, error);
            if (!waiver)
                return false;
            g_ptr_array_add(waive->waivers, waiver);
        }
    }
    return kinds == 1 || FAIL(error, ERROR_USAGE, "say what to waive with just one of --column, --key and --rule");
}

static bool read_terms(WaiveCall *waive, GError **error)
{
    const Invocation *call = waive->call;
    if (!option_given(call, "for"))
        return FAIL(error, ERROR_USAGE, "say for how long, such as --for 30d; --for 0 ends a waiver");
    if (!option_duration(call, "for", &waive->span, error))
        return false;
    if (waive->span > LONGEST_WAIVER)
        return FAIL(error, ERROR_USAGE, "--for: a waiver lasts at most a year; what is for good belongs in the config");
    waive->person = command_person(call);
    waive->reason = g_strstrip(g_utf8_make_valid(option_given(call, "reason") ? option_text(call, "reason") : "", -1));
    g_strdelimit(waive->reason, "\r\n\t", ' ');
    if (g_utf8_strlen(waive->reason, -1) > MAX_REASON_CHARACTERS)
        return FAIL(error, ERROR_USAGE, "--reason: at most %d characters", MAX_REASON_CHARACTERS);
    return waive->span == 0 || *waive->reason ||
           FAIL(error, ERROR_USAGE, "waive needs --reason, which is kept in the history");
}

/* A glob's table is not looked up at its source, so the history says how its id is spelled. */
static bool find_table(WaiveCall *waive, const char *id, GError **error)
{
    if (!g_utf8_validate(id, -1, NULL))
        return FAIL(error, ERROR_USAGE, "the table's name is not UTF-8");
    g_autoptr(Rows) known = watched_list(waive->store, error);
    if (!known)
        return false;
    const char *spelling = table_set_get(waive->tables, id) ? id : NULL;
    for (size_t i = 0; i < known->count; i++)
        if (g_str_equal(rows_text(known, i, 0), id) || (!spelling && name_equal_any_case(rows_text(known, i, 0), id)))
            spelling = rows_text(known, i, 0);
    if (!spelling && name_is_glob(id))
        return FAIL(error, ERROR_USAGE, "a waiver is of one table, and '%s' is a glob", id);
    waive->table = table_set_find(waive->tables, waive->config, spelling ? spelling : id, error);
    return waive->table != NULL;
}

static bool open_call(WaiveCall *waive, ConfigNeeds needs, GError **error)
{
    waive->config = command_config(waive->call, needs, error);
    waive->store = waive->config ? store_open(waive->config->history, error) : NULL;
    if (!waive->store)
        return false;
    waive->tables = table_set_new(waive->config);
    return waive->call->argument_count == 0 || find_table(waive, waive->call->arguments[0], error);
}

/* Reads the catalogs, and no row. The config is loaded again, since only this needs the connections' secrets. */
static TableResult *describe_from_source(const WaiveCall *waive, GError **error)
{
    g_autoptr(Config) config = command_config(waive->call, NEEDS_CONNECTIONS, error);
    g_autoptr(TableSet) tables = config ? table_set_new(config) : NULL;
    const TableConfig *table = tables ? table_set_find(tables, config, waive->table->spec.id, error) : NULL;
    if (!table)
        return NULL;
    const Partition now = partition_containing(table->spec.grain, clock_now() / G_USEC_PER_SEC, table->spec.timezone);
    const Partition last = partition_add(now, -1);
    CheckRequest request = check_request_default(&table->spec, &last);
    request.level = MAX(request.level, LEVEL_L2);
    return check_describe(&request, error);
}

/* `*result` is the newest verdict, if there is one and it saw the columns, or for --key the key. */
static bool describe_from_history(const WaiveCall *waive, TableResult **result, GError **error)
{
    const char *id = waive->table->spec.id;
    WatchedTable watched;
    Partition newest;
    PartitionState state = {0};
    if (!watched_read(waive->store, id, &watched, error))
        return false;
    if (partition_parse(watched.newest_partition, &newest, NULL) &&
        !partitions_read(waive->store, id, newest, &state, error))
        return false;
    if (!state.verdict.id)
        return true;
    g_autoptr(TableResult) verdict = results_load(waive->store, state.verdict.id, error);
    if (!verdict)
        return false;
    const bool needs_key = ((const Waiver *)waive->waivers->pdata[0])->kind == WAIVER_KEY;
    if (needs_key ? verdict->key_columns->len > 0 : verdict->covered->len + verdict->uncovered->len > 0)
        *result = g_steal_pointer(&verdict);
    return true;
}

/* The table's columns and key: as they are now, or if that cannot be seen from here, as they were last checked. */
static TableResult *describe_table(const WaiveCall *waive, GError **error)
{
    const char *id = waive->table->spec.id;
    if (waive->table->baseline != BASELINE_SOURCE) {
        error_set(error, ERROR_USAGE, "%s is not compared with a source, so only its rules can be waived", id);
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    TableResult *described = describe_from_source(waive, &failure);
    if (!described && describe_from_history(waive, &described, error) && !described)
        error_set(error, ERROR_FAILED, "cannot see the columns of %s, nor has a check seen them: %s", id,
                  failure->message);
    return described;
}

static bool resolve_subjects(WaiveCall *waive, GError **error)
{
    const bool needs_columns = ((const Waiver *)waive->waivers->pdata[0])->kind != WAIVER_RULE;
    g_autoptr(TableResult) described = needs_columns ? describe_table(waive, error) : NULL;
    if (needs_columns && !described)
        return false;
    for (guint i = 0; i < waive->waivers->len; i++) {
        const Waiver *waiver = waive->waivers->pdata[i];
        if (!waiver_subject_resolve(waive->waivers->pdata[i], waive->table, described, error))
            return false;
        for (guint k = 0; k < i; k++)
            if (waiver_has_same_subject(waive->waivers->pdata[k], waiver))
                return FAIL(error, ERROR_USAGE, "--%s names the same one twice", waiver_kind_name(waiver->kind));
    }
    return true;
}

static bool write_waivers(Store *store, void *context, GError **error)
{
    const WaiveCall *waive = context;
    const int64_t now = clock_now();
    for (guint i = 0; i < waive->waivers->len; i++) {
        Waiver *waiver = waive->waivers->pdata[i];
        waiver->table = g_strdup(waive->table->spec.id);
        waiver->reason = g_strdup(waive->reason);
        waiver->created_by = g_strdup(waive->person);
        waiver->created_at = now;
        waiver->ends_at = now + waive->span;
        if (!waivers_add(store, waiver, error))
            return false;
    }
    return true;
}

/* Replaces each typed subject with its waiver, as it now is. */
static bool write_withdrawals(Store *store, void *context, GError **error)
{
    const WaiveCall *waive = context;
    const int64_t now = clock_now();
    g_autoptr(GPtrArray) in_force = waivers_in_force(store, waive->table->spec.id, now, error);
    for (guint i = 0; in_force && i < waive->waivers->len; i++) {
        const Waiver *found = waiver_subject_find(waive->waivers->pdata[i], in_force, error);
        if (!found || !waivers_withdraw(store, found->id, waive->person, now, error))
            return false;
        Waiver *ended = waiver_copy(found);
        ended->ends_at = now;
        waiver_free(waive->waivers->pdata[i]);
        waive->waivers->pdata[i] = ended;
    }
    return in_force != NULL;
}

/* A column may have been masked since, and the table may be another config's, whose masks are not known. */
static char *shown_key(const WaiveCall *waive, const Waiver *waiver)
{
    static char *const all[] = {"*", NULL};
    const TableConfig *table = waiver->key ? table_set_find(waive->tables, waive->config, waiver->table, NULL) : NULL;
    return waiver_key_text(waiver, table ? table->spec.mask_columns : all);
}

static char *shown_subject(const WaiveCall *waive, const Waiver *waiver)
{
    g_autofree char *key = shown_key(waive, waiver);
    return g_strjoin(" ", waiver_kind_name(waiver->kind), key ? key : waiver->name, NULL);
}

static json_t *list_json(const WaiveCall *waive)
{
    json_t *list = json_array();
    for (guint i = 0; i < waive->waivers->len; i++) {
        const Waiver *waiver = waive->waivers->pdata[i];
        g_autofree char *key = shown_key(waive, waiver);
        json_t *object = json_pack("{ss ss?}", "table", waiver->table, "key", key);
        json_object_update_new(object, waiver_json(waiver));
        json_array_append_new(list, object);
    }
    return json_pack("{so}", "waivers", list);
}

static void print_list(const WaiveCall *waive)
{
    g_autoptr(Grid) grid = grid_new("TABLE", "WAIVED", "UNTIL", "BY", "REASON", NULL);
    for (guint i = 0; i < waive->waivers->len; i++) {
        const Waiver *waiver = waive->waivers->pdata[i];
        g_autofree char *subject = shown_subject(waive, waiver);
        g_autofree char *until = instant_local_text(waiver->ends_at, waive->config->timezone);
        grid_add_text(grid, STYLE_BOLD, waiver->table);
        grid_add_text(grid, STYLE_PLAIN, subject);
        grid_add(grid, STYLE_PLAIN, "%.16s", until);
        grid_add_text(grid, STYLE_PLAIN, waiver->created_by);
        grid_add_text(grid, STYLE_PLAIN, waiver->reason);
    }
    if (waive->waivers->len > 0)
        grid_print(grid, stdout, 0);
    else
        terminal_print(stdout, STYLE_PLAIN, "No waivers are in force.\n");
}

static bool list_waivers(WaiveCall *waive, GError **error)
{
    static const char *const others[] = {"column", "key", "rule", "reason", "for", "by"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (option_given(waive->call, others[i]))
            return FAIL(error, ERROR_USAGE, "--list takes no --%s", others[i]);
    if (!open_call(waive, NEEDS_HISTORY, error))
        return false;
    waive->waivers = waivers_in_force(waive->store, waive->table ? waive->table->spec.id : NULL, clock_now(), error);
    if (!waive->waivers)
        return false;
    if (waive->call->json)
        command_print_json(list_json(waive));
    else
        print_list(waive);
    return true;
}

static bool add_waivers(WaiveCall *waive, GError **error)
{
    if (!open_call(waive, NEEDS_HISTORY, error) || !resolve_subjects(waive, error))
        return false;
    if (!store_transact(waive->store, write_waivers, waive, error))
        return false;
    if (waive->call->json) {
        command_print_json(list_json(waive));
        return true;
    }
    for (guint i = 0; i < waive->waivers->len; i++) {
        const Waiver *waiver = waive->waivers->pdata[i];
        g_autofree char *subject = shown_subject(waive, waiver);
        g_autofree char *until = instant_local_text(waiver->ends_at, waive->config->timezone);
        terminal_print(stdout, STYLE_PLAIN, "Waived %s of %s until %.16s.\n", subject, waiver->table, until);
    }
    terminal_print(stdout, STYLE_PLAIN, "The next tick checks the table's open incidents again.\n");
    return true;
}

static bool withdraw_waivers(WaiveCall *waive, GError **error)
{
    if (!open_call(waive, NEEDS_SIGNALS, error) || !store_transact(waive->store, write_withdrawals, waive, error))
        return false;
    Signals *signals = signals_new(waive->config);
    g_auto(Rechecks) rechecks = {.config = waive->config, .store = waive->store, .signals = signals};
    g_autoptr(GArray) due = rechecks_plan_withdrawal(&rechecks, waive->table->spec.id, error);
    signals_free(signals);
    if (!due)
        return FAIL_WITHIN(error, "it has ended, but the gates that it opened stay open until the next tick: ");
    if (waive->call->json) {
        json_t *document = list_json(waive);
        json_object_set_new(document, "partitions_to_check", json_integer(due->len));
        command_print_json(document);
        return true;
    }
    for (guint i = 0; i < waive->waivers->len; i++) {
        g_autofree char *subject = shown_subject(waive, waive->waivers->pdata[i]);
        terminal_print(stdout, STYLE_PLAIN, "The waiver of %s of %s has ended.\n", subject, waive->table->spec.id);
    }
    if (due->len > 0)
        terminal_print(stdout, STYLE_PLAIN, "%u %s under it, and %s closed until the next tick has checked again.\n",
                       due->len, due->len == 1 ? "partition was graded" : "partitions were graded",
                       due->len == 1 ? "its gate is" : "their gates are");
    return true;
}

static ExitStatus run_waive(const Invocation *call, GError **error)
{
    g_auto(WaiveCall) waive = {.call = call};
    if (option_given(call, "list"))
        return list_waivers(&waive, error) ? EXIT_PASSED : EXIT_ERROR;
    if (call->argument_count == 0) {
        error_set(error, ERROR_USAGE, "waive needs a TABLE, or --list");
        return EXIT_ERROR;
    }
    if (!read_subjects(&waive, error) || !read_terms(&waive, error))
        return EXIT_ERROR;
    return (waive.span > 0 ? add_waivers : withdraw_waivers)(&waive, error) ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_waive = {
    .name = "waive",
    .arguments = "[TABLE]",
    .min_arguments = 0,
    .max_arguments = 1,
    .summary = "Live with a known difference for a while: it is still listed, but not graded",
    .examples = "  odsrecon waive orders --column coupon --reason 'the sync gets it in January' --for 30d\n"
                "  odsrecon waive orders --key id=1007 --reason 'erased on request' --for 90d\n"
                "  odsrecon waive orders --column coupon --for 0\n"
                "  odsrecon waive --list\n",
    .options =
        (const CommandOption[]){
            {"column", "NAME", "A column's values, and its absence from the target"},
            {"key", "COLUMN=VALUE[,…]", "One row"},
            {"rule", "NAME", "A rule"},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {"for", "DURATION", "How long; 0 ends a waiver"},
            {"by", "NAME", "Who waives it; default your login"},
            {"list", NULL, "Show the waivers in force"},
            {0},
        },
    .run = run_waive,
};
