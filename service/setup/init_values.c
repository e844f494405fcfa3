#include "service/setup/init_values.h"

#include "common/config_writer.h"
#include "service/setup/init_rule_columns.h"

/* More would not be read through. */
enum { MAX_LABELS = 300 };

typedef struct {
    const DbType *type;
    GPtrArray *labels;
} LabelListing;

GHashTable *enum_labels_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

static bool list_labels(Db *db, void *context, GError **error)
{
    const LabelListing *listing = context;
    g_ptr_array_set_size(listing->labels, 0);
    return !db->dialect->list_enum_labels || db->dialect->list_enum_labels(db, listing->type, listing->labels, error);
}

static const GPtrArray *labels_of(DbPool *source, GHashTable *cache, const DbType *type, GError **error)
{
    if (!g_hash_table_contains(cache, type->name)) {
        g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
        if (!db_pool_run(source, list_labels, &(LabelListing){.type = type, .labels = labels}, error))
            return NULL;
        g_hash_table_insert(cache, g_strdup(type->name), g_steal_pointer(&labels));
    }
    return g_hash_table_lookup(cache, type->name);
}

/* Gives why they cannot be a rule's, or NULL. The empty label needs no place, since it passes as NULL does. */
static const char *take_labels(ProposedRule *rule, const GPtrArray *labels)
{
    if (labels->len > MAX_LABELS)
        return "it has too many labels";
    for (guint i = 0; i < labels->len; i++) {
        const char *label = labels->pdata[i];
        rule->has_blank_label = rule->has_blank_label || label[strspn(label, " ")] == '\0';
        if (*label == '\0')
            continue;
        if (!config_can_hold(label))
            return "a label cannot be written here";
        g_ptr_array_add(rule->values, g_strdup(label));
    }
    return NULL;
}

static void propose_for_column(DbPool *source, GHashTable *cache, Proposal *proposal, const DbColumn *column)
{
    const DbColumn *copy = rule_target_column(proposal, column);
    if (!copy || !column_name_is_printable(column))
        return;
    g_autoptr(ProposedRule) rule = proposed_rule_new(RULE_VALUES);
    g_ptr_array_add(rule->columns, column->name);
    g_autoptr(GError) failure = NULL;
    const GPtrArray *labels = labels_of(source, cache, &column->type, &failure);
    const char *obstacle = failure ? failure->message : take_labels(rule, labels);
    if (!obstacle && rule->values->len == 0)
        return;
    if (!obstacle && copy->type.kind != TYPE_TEXT && copy->type.kind != TYPE_ANY)
        obstacle = "the target does not hold it as text";
    if (obstacle)
        rule_note_left_out(proposal, RULE_VALUES, rule->columns, obstacle);
    else
        g_ptr_array_add(proposal->rules, g_steal_pointer(&rule));
}

void init_propose_values(DbPool *source, GHashTable *labels_cache, Proposal *proposal)
{
    const GPtrArray *columns = proposal->tables[SOURCE]->columns;
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = columns->pdata[i];
        if (column->type.is_enum)
            propose_for_column(source, labels_cache, proposal, column);
    }
}
