#include "service/history/action_log.h"

#include "common/clock.h"
#include "common/names.h"
#include "service/history/record_reader.h"

/* SQL cannot tell which globs match a table, so this many of the newest are tried. */
enum { MAX_GLOB_ACTIONS = 1000 };

#define GLOB_KEY "*"

static const char *const kind_names[LOGGED_KINDS] = {
    [LOGGED_ACK] = "ack",
    [LOGGED_CLOSE] = "close",
    [LOGGED_SILENCE] = "silence",
    [LOGGED_END_SILENCE] = "end_silence",
    [LOGGED_ACCEPT] = "accept",
    [LOGGED_WAIVE] = "waive",
    [LOGGED_END_WAIVER] = "end_waiver",
    [LOGGED_SIGNAL] = "signal",
    [LOGGED_CHECK] = "check",
};

const char *logged_kind_name(LoggedKind kind)
{
    return kind_names[kind];
}

const char *action_via_name(ActionVia via)
{
    static const char *const names[] = {[VIA_COMMAND] = "command", [VIA_PAGE] = "page", [VIA_API] = "api"};
    return names[via];
}

static const char *key_of(const char *subject)
{
    return strpbrk(subject, "*?") ? GLOB_KEY : subject;
}

bool action_log_add(Store *store, const LoggedAction *action, GError **error)
{
    return store_run(store,
                     "INSERT INTO actions (kind, subject, subject_key, partition_id, detail, reason, acted_by,"
                     " acted_at, ends_at, via) VALUES (?, ?, lower(?), ?, ?, ?, ?, ?, ?, ?)",
                     ARGS(arg_text(logged_kind_name(action->kind)), arg_text(action->subject),
                          arg_text(key_of(action->subject)), arg_text(action->partition ? action->partition : ""),
                          arg_text(action->detail), arg_text(action->reason), arg_text(action->person),
                          arg_time(clock_now()), arg_time(action->ends_at), arg_text(action_via_name(action->via))),
                     error);
}

#define SELECT_ACTIONS                                                                                                 \
    "SELECT kind, subject, NULLIF(partition_id, ''), detail, reason, acted_by, acted_at, ends_at, via FROM actions"    \
    " WHERE subject_key = lower(?) AND "
#define NEWEST " ORDER BY acted_at DESC, id DESC LIMIT ?"

static LoggedAction read_action(RecordReader *reader)
{
    LoggedAction action = {.kind = LOGGED_CHECK, .via = VIA_API};
    const char *kind = row_next_text(reader);
    while (action.kind > LOGGED_ACK && !g_str_equal(kind, logged_kind_name(action.kind)))
        action.kind--;
    action.subject = row_next_text(reader);
    action.partition = row_next_text(reader);
    action.detail = row_next_text(reader);
    action.reason = row_next_text(reader);
    action.person = row_next_text(reader);
    action.acted_at = row_next_time(reader);
    action.ends_at = row_next_time(reader);
    const char *via = row_next_text(reader);
    while (action.via > VIA_UNKNOWN && g_strcmp0(via, action_via_name(action.via)) != 0)
        action.via--;
    return action;
}

static void ask_by_key(GArray *statements, const ActionLogQuery *query, const char *key, guint most)
{
    const Arg limit = arg_int(most);
    if (!query->partition) {
        statements_add(statements, SELECT_ACTIONS "kind <> 'signal'" NEWEST, ARGS(arg_text(key), limit));
        return;
    }
    g_autofree char *day = g_strndup(query->partition, strlen("2026-12-24"));
    statements_add(statements, SELECT_ACTIONS "partition_id IN (?, ?)" NEWEST,
                   ARGS(arg_text(key), arg_text(query->partition), arg_text(day), limit));
    const int64_t until = query->until ? query->until : clock_now() + MAX_CLOCK_SKEW;
    statements_add(statements,
                   SELECT_ACTIONS "partition_id = '' AND acted_at <= ? AND COALESCE(ends_at, acted_at) >= ?" NEWEST,
                   ARGS(arg_text(key), arg_time(until), arg_time(MAX(query->from, 1)), limit));
}

static bool is_about(const LoggedAction *action, const char *table)
{
    const bool takes_glob = action->kind == LOGGED_ACK || action->kind == LOGGED_CLOSE ||
                            action->kind == LOGGED_SILENCE || action->kind == LOGGED_END_SILENCE;
    return takes_glob ? name_matches(action->subject, table) : g_str_equal(action->subject, table);
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = ((const LoggedAction *)a)->acted_at;
    const int64_t second = ((const LoggedAction *)b)->acted_at;
    return (first < second) - (first > second);
}

GArray *action_log_read(Store *store, const ActionLogQuery *query, GStringChunk *strings, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    if (!g_str_equal(key_of(query->table), GLOB_KEY))
        ask_by_key(statements, query, query->table, query->limit);
    ask_by_key(statements, query, GLOB_KEY, MAX_GLOB_ACTIONS);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GArray *actions = g_array_new(false, false, sizeof(LoggedAction));
    for (guint i = 0; i < answers->len; i++) {
        const Rows *rows = answers->pdata[i];
        for (size_t row = 0; row < rows->count; row++) {
            const LoggedAction action = read_action(&(RecordReader){.rows = rows, .row = row, .strings = strings});
            if (is_about(&action, query->table))
                g_array_append_val(actions, action);
        }
    }
    g_array_sort(actions, newest_first);
    return g_array_set_size(actions, MIN(actions->len, query->limit));
}

bool action_log_prune(Store *store, int64_t before, GError **error)
{
    return store_run(store,
                     "DELETE FROM actions WHERE COALESCE(ends_at, acted_at) < ? AND NOT EXISTS (SELECT 1"
                     " FROM partitions p WHERE p.table_id = actions.subject AND p.partition_id = actions.partition_id)",
                     ARGS(arg_time(before)), error);
}
