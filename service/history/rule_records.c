#include "service/history/rule_records.h"

#include "checks/model/result_json.h"

static const char *const status_names[] = {
    [RULE_PASSED] = "passed", [RULE_BROKEN] = "broken", [RULE_WAIVED] = "waived", [RULE_WAITING] = "waiting"};

#define RULE_COLUMNS "check_id, ordinal, name, kind, status, severity, origin, message"

/* A batch cannot hold a NULL number, so a rule that waits is inserted without its counts. */
static bool save_rule(TolerantWriter *writer, int64_t check_id, guint ordinal, const RuleResult *rule, GError **error)
{
    const bool waits = rule->status == RULE_WAITING;
    return tolerant_insert(
        writer,
        waits ? "rule_results (" RULE_COLUMNS ")" : "rule_results (" RULE_COLUMNS ", failing_rows, target_rows)",
        ARGS(arg_int(check_id), arg_int(ordinal), arg_text(rule->name), arg_text(rule_kind_names[rule->kind]),
             arg_text(status_names[rule->status]), arg_text(severity_name(rule->severity)),
             arg_text(rule_origin_name(rule->origin)), arg_optional(rule->message),
             waits ? (Arg){.kind = ARG_END} : arg_int(rule->failing), arg_int(rule->rows)),
        error);
}

static bool save_keys(TolerantWriter *writer, int64_t check_id, guint rule_ordinal, const GPtrArray *keys,
                      GError **error)
{
    for (guint i = 0; i < keys->len; i++) {
        g_autoptr(json_t) object = fields_json(keys->pdata[i]);
        g_autofree char *key = json_dumps(object, JSON_COMPACT);
        if (!tolerant_insert(writer, "rule_keys (check_id, rule_ordinal, ordinal, row_key)",
                             ARGS(arg_int(check_id), arg_int(rule_ordinal), arg_int(i), arg_text(key)), error))
            return false;
    }
    return true;
}

bool rule_records_save(TolerantWriter *writer, int64_t check_id, const GPtrArray *rules, GError **error)
{
    for (guint i = 0; i < rules->len; i++)
        if (!save_rule(writer, check_id, i, rules->pdata[i], error))
            return false;
    for (guint i = 0; i < rules->len; i++)
        if (!save_keys(writer, check_id, i, ((const RuleResult *)rules->pdata[i])->keys, error))
            return false;
    return true;
}

RuleKind row_next_rule_kind(RecordReader *reader)
{
    RuleKind kind = RULE_SQL;
    return rule_kind_parse(row_next_text(reader), &kind) ? kind : RULE_SQL;
}

RuleStatus row_next_rule_status(RecordReader *reader)
{
    const char *text = row_next_text(reader);
    RuleStatus status = RULE_PASSED;
    while (status < RULE_WAITING && g_strcmp0(text, status_names[status]) != 0)
        status++;
    return status;
}

/* A row for each key, or one for a rule that has none. */
const char rule_records_sql[] =
    "SELECT k.row_key, r.name, r.kind, r.status, r.severity, r.origin, r.message, r.failing_rows, r.target_rows"
    " FROM rule_results r LEFT JOIN rule_keys k ON k.check_id = r.check_id AND k.rule_ordinal = r.ordinal"
    " WHERE r.check_id = ? ORDER BY r.ordinal, k.ordinal";

static RuleResult *read_rule(GPtrArray *rules, const char *name, RecordReader *reader)
{
    RuleResult *rule = rule_results_add(rules, name, row_next_rule_kind(reader));
    rule->status = row_next_rule_status(reader);
    rule->severity = row_next_severity(reader);
    rule->origin = rule_origin_parse(row_next_text(reader));
    rule->message = g_strdup(row_next_text(reader));
    rule->failing = row_next_count(reader);
    rule->rows = row_next_count(reader);
    return rule;
}

void rule_records_read(TableResult *result, RecordReader *reader)
{
    const char *key = row_next_text(reader);
    const char *name = row_next_text(reader);
    GPtrArray *rules = result->rules;
    RuleResult *rule = rules->len > 0 ? rules->pdata[rules->len - 1] : NULL;
    if (!rule || !g_str_equal(rule->name, name))
        rule = read_rule(rules, name, reader);
    g_autoptr(json_t) object = key ? json_loads(key, 0, NULL) : NULL;
    if (json_is_object(object))
        g_ptr_array_add(rule->keys, fields_from_json(object));
}
