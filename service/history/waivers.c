#include "service/history/waivers.h"

#include "checks/model/result_json.h"

#define SELECT_WAIVERS                                                                                                 \
    "SELECT id, table_id, kind, name, row_key, key_digest, reason, created_by, created_at, ends_at, withdrawn_by"      \
    " FROM waivers WHERE "

/* For an account that may not read row values. */
#define SELECT_WITHOUT_KEYS                                                                                            \
    "SELECT id, table_id, kind, name, NULL, NULL, reason, created_by, created_at, ends_at, withdrawn_by"               \
    " FROM waivers WHERE "

/* One that was ended by hand stays so, whatever a clock says later. */
#define IN_FORCE "ends_at > ? AND created_at <= ? AND withdrawn_by IS NULL AND renewed = 0"
#define IN_ORDER " ORDER BY table_id, id"
#define SAME_SUBJECT " WHERE table_id = ? AND kind = ? AND COALESCE(key_digest, name) = ?"

const char waivers_of_check_sql[] =
    SELECT_WITHOUT_KEYS "id IN (SELECT waiver_id FROM check_waivers WHERE check_id = ?) ORDER BY id";

Waiver *waiver_from_row(RecordReader *reader)
{
    Waiver *waiver = g_new0(Waiver, 1);
    waiver->id = row_next_int(reader);
    waiver->table = g_strdup(row_next_text(reader));
    if (!waiver_kind_parse(row_next_text(reader), &waiver->kind))
        waiver->kind = WAIVER_KEY; /* with no digest, it covers nothing */
    waiver->name = g_strdup(row_next_text(reader));
    const char *key = row_next_text(reader);
    g_autoptr(json_t) fields = key ? json_loads(key, 0, NULL) : NULL;
    waiver->key = fields_from_json(fields);
    waiver->key_digest = g_strdup(row_next_text(reader));
    waiver->reason = g_strdup(row_next_text(reader));
    waiver->created_by = g_strdup(row_next_text(reader));
    waiver->created_at = row_next_time(reader);
    waiver->ends_at = row_next_time(reader);
    waiver->withdrawn_by = g_strdup(row_next_text(reader));
    return waiver;
}

GPtrArray *waivers_read(const Rows *rows)
{
    GPtrArray *waivers = waivers_new();
    for (size_t row = 0; row < rows->count; row++)
        g_ptr_array_add(waivers, waiver_from_row(&(RecordReader){.rows = rows, .row = row}));
    return waivers;
}

bool waivers_add(Store *store, Waiver *waiver, GError **error)
{
    const Arg table = arg_text(waiver->table);
    const Arg kind = arg_text(waiver_kind_name(waiver->kind));
    const Arg subject = arg_text(waiver->key_digest ? waiver->key_digest : waiver->name);
    const Arg now = arg_time(waiver->created_at);
    if (!store_run(
            store,
            "UPDATE waivers SET renewed = 1, ends_at = CASE WHEN ends_at > ? THEN ? ELSE ends_at END" SAME_SUBJECT,
            ARGS(now, now, table, kind, subject), error))
        return false;
    g_autoptr(json_t) fields = fields_json(waiver->key);
    g_autofree char *key = waiver->key ? json_dumps(fields, JSON_COMPACT) : NULL;
    g_autoptr(Rows) rows = store_query(
        store,
        "INSERT INTO waivers (table_id, kind, name, row_key, key_digest, reason, created_by, created_at, ends_at,"
        " first_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT MIN(COALESCE(first_id, id)) FROM waivers" SAME_SUBJECT
        ")) RETURNING id",
        ARGS(table, kind, arg_text(waiver->name), arg_text(key), arg_text(waiver->key_digest), arg_text(waiver->reason),
             arg_text(waiver->created_by), now, arg_time(waiver->ends_at), table, kind, subject),
        error);
    if (rows)
        waiver->id = rows_int(rows, 0, 0);
    return rows != NULL;
}

bool waivers_withdraw(Store *store, int64_t id, const char *person, int64_t now, GError **error)
{
    return store_run(store, "UPDATE waivers SET ends_at = ?, withdrawn_by = ? WHERE id = ?",
                     ARGS(arg_time(now), arg_text(person), arg_int(id)), error);
}

bool waiver_is_in_force(const Waiver *waiver, int64_t now)
{
    return waiver->ends_at > now && waiver->created_at <= now + MAX_CLOCK_SKEW && !waiver->withdrawn_by;
}

void waivers_ask_in_force(GArray *statements, const char *table, int64_t now)
{
    const Arg latest = arg_time(now + MAX_CLOCK_SKEW);
    if (table)
        statements_add(statements, SELECT_WAIVERS "table_id = ? AND " IN_FORCE IN_ORDER,
                       ARGS(arg_text(table), arg_time(now), latest));
    else
        statements_add(statements, SELECT_WAIVERS IN_FORCE IN_ORDER, ARGS(arg_time(now), latest));
}

GPtrArray *waivers_in_force(Store *store, const char *table, int64_t now, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    waivers_ask_in_force(statements, table, now);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    return answers ? waivers_read(answers->pdata[0]) : NULL;
}

GPtrArray *waivers_between(Store *store, int64_t from, int64_t until, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, SELECT_WITHOUT_KEYS "ends_at > ? AND created_at < ?" IN_ORDER,
                                       ARGS(arg_time(from), arg_time(until)), error);
    return rows ? waivers_read(rows) : NULL;
}

#define LAST_TO_END "table_id = ? AND ends_at > ? ORDER BY ends_at DESC, id DESC LIMIT ?"

GPtrArray *waivers_of_table(Store *store, const char *table, int64_t ending_after, int64_t limit, bool with_keys,
                            GError **error)
{
    g_autoptr(Rows) rows = store_query(store, with_keys ? SELECT_WAIVERS LAST_TO_END : SELECT_WITHOUT_KEYS LAST_TO_END,
                                       ARGS(arg_text(table), arg_time(ending_after), arg_int(limit)), error);
    return rows ? waivers_read(rows) : NULL;
}

void waivers_ask_unannounced(GArray *statements, int64_t now, int64_t until)
{
    statements_add(
        statements,
        SELECT_WITHOUT_KEYS IN_FORCE " AND ends_at <= ? AND (announced_at IS NULL OR announced_at > ?)" IN_ORDER,
        ARGS(arg_time(now), arg_time(now + MAX_CLOCK_SKEW), arg_time(until), arg_time(now + MAX_CLOCK_SKEW)));
}

bool waivers_claim_announcement(Store *store, int64_t id, int64_t now, bool *claimed, GError **error)
{
    const Arg latest = arg_time(now + MAX_CLOCK_SKEW);
    g_autoptr(Rows) rows = store_query(store,
                                       "UPDATE waivers SET announced_at = ? WHERE id = ? AND " IN_FORCE
                                       " AND (announced_at IS NULL OR announced_at > ?) RETURNING id",
                                       ARGS(arg_time(now), arg_int(id), arg_time(now), latest, latest), error);
    *claimed = rows && rows->count > 0;
    return rows != NULL;
}

bool waivers_prune_keys(Store *store, int64_t before, GError **error)
{
    return store_run(
        store, "UPDATE waivers SET row_key = NULL, key_digest = NULL WHERE ends_at < ? AND key_digest IS NOT NULL",
        ARGS(arg_time(before)), error);
}

bool waivers_prune(Store *store, int64_t before, GError **error)
{
    return store_run(store,
                     "DELETE FROM waivers WHERE ends_at < ?"
                     " AND NOT EXISTS (SELECT 1 FROM check_waivers WHERE waiver_id = waivers.id)",
                     ARGS(arg_time(before)), error);
}
