#include "service/history/check_briefs.h"

#include "service/history/record_reader.h"

static const char select_brief[] =
    "SELECT c.error, (SELECT message FROM remarks WHERE check_id = c.id AND kind = 'finding' ORDER BY ordinal LIMIT 1),"
    " (SELECT code FROM causes WHERE check_id = c.id AND ordinal = 0),"
    " (SELECT message FROM rule_results WHERE check_id = c.id AND status = 'waiting' ORDER BY ordinal LIMIT 1),"
    " c.target_rows, a.accepted_by, a.reason, a.accepted_at"
    " FROM (SELECT 1) one LEFT JOIN checks c ON c.id = ? LEFT JOIN acceptances a ON a.id = ?";

static CheckBrief read_brief(RecordReader *reader)
{
    CheckBrief brief;
    brief.error = row_next_text(reader);
    brief.finding = row_next_text(reader);
    brief.cause = row_next_text(reader);
    brief.waiting_rule = row_next_text(reader);
    brief.target_rows = row_next_count(reader);
    brief.accepted_by = row_next_text(reader);
    brief.accepted_reason = row_next_text(reader);
    brief.accepted_at = row_next_time(reader);
    return brief;
}

GArray *check_briefs_read(Store *store, const GArray *keys, GStringChunk *strings, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (guint i = 0; i < keys->len; i++) {
        const BriefKey *key = &g_array_index(keys, BriefKey, i);
        statements_add(statements, select_brief, ARGS(arg_int(key->check_id), arg_int(key->acceptance_id)));
    }
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GArray *briefs = g_array_sized_new(false, false, sizeof(CheckBrief), answers->len);
    for (guint i = 0; i < answers->len; i++) {
        const CheckBrief brief = read_brief(&(RecordReader){.rows = answers->pdata[i], .strings = strings});
        g_array_append_val(briefs, brief);
    }
    return briefs;
}
