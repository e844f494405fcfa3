#include "service/console/pages/waiver_choices.h"

#include "common/json_util.h"
#include "service/console/http/row_values.h"
#include "service/reports/diff_highlight.h"

typedef struct {
    json_t *lists[WAIVER_KINDS];
    GHashTable *values;
    const char *chosen;
} WaiverChoices;

static void add_choice(WaiverChoices *choices, WaiverKind kind, const char *text)
{
    g_autofree char *value = g_strjoin(" ", waiver_kind_name(kind), text, NULL);
    if (g_hash_table_add(choices->values, g_strdup(value)))
        json_array_append_new(choices->lists[kind], json_pack("{ss ss sb}", "value", value, "text", text, "is_chosen",
                                                              g_str_equal(value, choices->chosen)));
}

static void add_columns(WaiverChoices *choices, const TableResult *result)
{
    for (guint i = 0; i < result->column_rows->len; i++)
        add_choice(choices, WAIVER_COLUMN, ((const NamedCount *)result->column_rows->pdata[i])->name);
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (finding->differs && schema_finding_is_lost_column(finding))
            add_choice(choices, WAIVER_COLUMN, finding->column);
    }
}

/* A page shows some characters by their number, and a browser changes line ends. */
static bool survives_a_form(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (*text == '\r' || *text == '\n' || char_is_invisible(g_utf8_get_char(text)))
            return false;
    return true;
}

static bool can_name_row(const GPtrArray *key, const TableSpec *spec)
{
    for (guint i = 0; key && i < key->len; i++) {
        const Field *field = key->pdata[i];
        if (!field->value || g_str_equal(field->value, MASKED) || !survives_a_form(field->value) ||
            spec_masks_loosely(spec->mask_columns, field->name))
            return false;
    }
    return key && key->len > 0;
}

static void add_keys(const ConsoleRequest *request, WaiverChoices *choices, const TableSpec *spec,
                     const TableResult *result)
{
    g_auto(DifferenceReader) rows = difference_reader(result->difference_list);
    for (const Difference *row = NULL; (row = difference_reader_next(&rows));) {
        if (row->in_flight || row->waived || !can_name_row(row->key, spec))
            continue;
        g_autofree char *text = row_values_key_text(request, row->key);
        if (text)
            add_choice(choices, WAIVER_KEY, text);
    }
}

json_t *waiver_choices_json(const ConsoleRequest *request, const TableConfig *table, const TableResult *result,
                            const char *chosen)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) columns = json_array();
    g_autoptr(json_t) keys = json_array();
    g_autoptr(json_t) rules = json_array();
    WaiverChoices choices = {.lists = {[WAIVER_COLUMN] = columns, [WAIVER_KEY] = keys, [WAIVER_RULE] = rules},
                             .values = values,
                             .chosen = chosen};
    if (table->baseline == BASELINE_SOURCE && result->status == STATUS_DIFFER) {
        add_columns(&choices, result);
        add_keys(request, &choices, &table->spec, result);
    }
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_BROKEN)
            add_choice(&choices, WAIVER_RULE, rule->name);
    }
    if (g_hash_table_size(values) == 0)
        return NULL;
    return json_pack("{sO sO sO}", "columns", columns, "rules", rules, "keys", keys);
}
