#include "service/actions/waive_action.h"

#include "checks/model/result_json.h"
#include "common/clock.h"
#include "common/names.h"
#include "service/actions/action_subject.h"
#include "service/actions/table_description.h"
#include "service/actions/waiver_subjects.h"
#include "service/history/waivers.h"
#include "service/schedule/rechecks.h"

#define LONGEST_WAIVER (366 * G_TIME_SPAN_DAY)

typedef struct {
    ActionCall *call;
    TableSet *tables;
    const TableConfig *table; /* NULL in a list of all tables' waivers */
    GPtrArray *waivers;       /* Waiver: those that the action is about */
    char *reason;
    GTimeSpan span;
} WaiveCall;

static void waive_call_clear(WaiveCall *waive)
{
    g_clear_pointer(&waive->waivers, g_ptr_array_unref);
    g_clear_pointer(&waive->tables, table_set_free);
    g_free(waive->reason);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaiveCall, waive_call_clear)

static bool read_subjects(WaiveCall *waive, GError **error)
{
    int kinds = 0;
    waive->waivers = waivers_new();
    for (WaiverKind kind = 0; kind < WAIVER_KINDS; kind++) {
        char *const *texts = action_option_values(waive->call, waiver_kind_name(kind));
        kinds += texts != NULL;
        for (; texts && *texts; texts++) {
            Waiver *waiver = waiver_subject_parse(kind, *texts, error);
            if (!waiver)
                return BLAME_REQUEST(waive->call);
            g_ptr_array_add(waive->waivers, waiver);
        }
    }
    return kinds == 1 ||
           BAD_REQUEST(waive->call, error, "say what to waive with just one of --column, --key and --rule");
}

static bool read_terms(WaiveCall *waive, GError **error)
{
    ActionCall *call = waive->call;
    if (!action_option(call, "for"))
        return BAD_REQUEST(call, error, "say for how long, such as --for 30d; --for 0 ends a waiver");
    if (!action_read_duration(call, "for", &waive->span, error))
        return false;
    if (waive->span > LONGEST_WAIVER)
        return BAD_REQUEST(call, error, "--for: a waiver lasts at most a year; what is for good belongs in the config");
    const char *reason = action_option(call, "reason");
    waive->reason = g_strstrip(g_utf8_make_valid(reason ? reason : "", -1));
    g_strdelimit(waive->reason, "\r\n\t", ' ');
    if (g_utf8_strlen(waive->reason, -1) > MAX_REASON_CHARACTERS)
        return BAD_REQUEST(call, error, "--reason: at most %d characters", MAX_REASON_CHARACTERS);
    return waive->span == 0 || *waive->reason ||
           BAD_REQUEST(call, error, "waive needs --reason, which is kept in the history");
}

/* A glob's table is not looked up at its source, so the history says how its id is spelled. */
static bool find_table(WaiveCall *waive, GError **error)
{
    const char *id = waive->call->table;
    if (!g_utf8_validate(id, -1, NULL))
        return BAD_REQUEST(waive->call, error, "the table's name is not UTF-8");
    g_autoptr(Rows) known = watched_list(waive->call->store, error);
    if (!known)
        return false;
    const char *spelling = table_set_get(waive->tables, id) ? id : NULL;
    for (size_t i = 0; i < known->count; i++)
        if (g_str_equal(rows_text(known, i, 0), id) || (!spelling && name_equal_any_case(rows_text(known, i, 0), id)))
            spelling = rows_text(known, i, 0);
    if (!spelling && name_is_glob(id))
        return BAD_REQUEST(waive->call, error, "a waiver is of one table, and '%s' is a glob", id);
    waive->table = action_find_table(waive->call, waive->tables, spelling ? spelling : id, error);
    return waive->table != NULL;
}

static bool resolve_subjects(const WaiveCall *waive, GError **error)
{
    ActionCall *call = waive->call;
    const WaiverKind kind = ((const Waiver *)waive->waivers->pdata[0])->kind;
    const bool needs_columns = kind != WAIVER_RULE;
    if (needs_columns && waive->table->baseline != BASELINE_SOURCE)
        return BAD_REQUEST(call, error, "%s is not compared with a source, so only its rules can be waived",
                           waive->table->spec.id);
    g_autoptr(TableResult) described =
        needs_columns ? table_describe(call->config, call->store, waive->table, kind == WAIVER_KEY, error) : NULL;
    if (needs_columns && !described)
        return false;
    for (guint i = 0; i < waive->waivers->len; i++) {
        Waiver *waiver = waive->waivers->pdata[i];
        if (!waiver_subject_resolve(waiver, waive->table, described, error))
            return BLAME_REQUEST(call);
        for (guint k = 0; k < i; k++)
            if (waiver_has_same_subject(waive->waivers->pdata[k], waiver))
                return BAD_REQUEST(call, error, "--%s names the same one twice", waiver_kind_name(kind));
    }
    return true;
}

static bool record_waiver(const WaiveCall *waive, const Waiver *waiver, GError **error)
{
    g_autofree char *subject = g_strjoin(" ", waiver_kind_name(waiver->kind), waiver->name, NULL);
    const LoggedAction line = {.kind = waive->span > 0 ? LOGGED_WAIVE : LOGGED_END_WAIVER,
                               .subject = waiver->table,
                               .detail = subject,
                               .reason = waive->reason,
                               .ends_at = waive->span > 0 ? waiver->ends_at : 0};
    return action_record(waive->call, line, error);
}

static bool write_waivers(Store *store, void *context, GError **error)
{
    const WaiveCall *waive = context;
    const int64_t now = clock_now();
    for (guint i = 0; i < waive->waivers->len; i++) {
        Waiver *waiver = waive->waivers->pdata[i];
        waiver->table = g_strdup(waive->table->spec.id);
        waiver->reason = g_strdup(waive->reason);
        waiver->created_by = g_strdup(waive->call->person);
        waiver->created_at = now;
        waiver->ends_at = now + waive->span;
        if (!waivers_add(store, waiver, error) || !record_waiver(waive, waiver, error))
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
        if (!found)
            return BLAME_REQUEST(waive->call);
        if (!waivers_withdraw(store, found->id, waive->call->person, now, error) || !record_waiver(waive, found, error))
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
    const TableConfig *table =
        waiver->key ? table_set_find(waive->tables, waive->call->config, waiver->table, NULL) : NULL;
    return waiver_key_text(waiver, table ? table->spec.mask_columns : all);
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

static json_t *add_waivers(WaiveCall *waive, GError **error)
{
    if (!resolve_subjects(waive, error) || !store_transact(waive->call->store, write_waivers, waive, error))
        return NULL;
    return list_json(waive);
}

static json_t *withdraw_waivers(WaiveCall *waive, GError **error)
{
    const ActionCall *call = waive->call;
    if (!store_transact(call->store, write_withdrawals, waive, error))
        return NULL;
    g_auto(Rechecks) rechecks = {.config = call->config, .store = call->store, .signals = call->signals};
    g_autoptr(GArray) due = rechecks_plan_withdrawal(&rechecks, waive->table->spec.id, error);
    if (!due) {
        g_prefix_error(error, "it has ended, but the gates that it opened stay open until the next tick: ");
        return NULL;
    }
    json_t *document = list_json(waive);
    json_object_set_new(document, "partitions_to_check", json_integer(due->len));
    return document;
}

json_t *action_waive(ActionCall *call, GError **error)
{
    g_auto(WaiveCall) waive = {.call = call, .tables = table_set_new(call->config)};
    if (!read_subjects(&waive, error) || !read_terms(&waive, error) || !find_table(&waive, error))
        return NULL;
    return (waive.span > 0 ? add_waivers : withdraw_waivers)(&waive, error);
}

json_t *action_list_waivers(ActionCall *call, GError **error)
{
    g_auto(WaiveCall) waive = {.call = call, .tables = table_set_new(call->config)};
    if (call->table && !find_table(&waive, error))
        return NULL;
    waive.waivers = waivers_in_force(call->store, waive.table ? waive.table->spec.id : NULL, clock_now(), error);
    return waive.waivers ? list_json(&waive) : NULL;
}
