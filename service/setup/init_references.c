#include "service/setup/init_references.h"

#include "checks/db/foreign_key.h"
#include "checks/model/placeholders.h"
#include "common/names.h"
#include "service/setup/init_rule_columns.h"

static bool list_foreign_keys(Db *db, void *context, GError **error)
{
    GPtrArray **keys = context;
    *keys = db_foreign_keys(db, error);
    return *keys != NULL;
}

/* Those that the config will have, by their qualified names. */
static GHashTable *index_proposals(const GPtrArray *proposals)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        const DbTable *table = proposal->tables[SOURCE];
        if (!proposal->is_sharded)
            g_hash_table_insert(by_name, name_qualify(table->schema, table->name), proposal);
    }
    return by_name;
}

static Proposal *find_proposal(GHashTable *by_name, const DbTableColumns *table)
{
    g_autofree char *name = name_qualify(table->schema, table->table);
    return g_hash_table_lookup(by_name, name);
}

static bool has_text(const Proposal *proposal, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (db_table_column(proposal->tables[SOURCE], names->pdata[i])->type.kind == TYPE_TEXT)
            return true;
    return false;
}

static const char *find_doubt(const DbForeignKey *key, const Proposal *parent, const ProposedRule *rule)
{
    if (!key->enforced)
        return "the source may not have enforced it";
    const Findings *findings = parent->findings;
    if (findings->partition[SOURCE]->len > 0 || findings->partition_is_guessed ||
        placeholders_name_a_date(findings->source_where))
        return "the parent's partitions may not go back to its first row";
    if (findings->source_where || parent->spec.side[TARGET].where)
        return "the parent's copy leaves some rows out";
    if (!key->exact_text && has_text(parent, rule->to))
        return "the source may match text that differs in case or trailing spaces";
    return rule->doubt;
}

static bool same_names(const GPtrArray *first, const GPtrArray *second)
{
    for (guint i = 0; i < first->len && i < second->len; i++)
        if (!g_str_equal(first->pdata[i], second->pdata[i]))
            return false;
    return first->len == second->len;
}

/* A migration that ran twice may have added a key twice. */
static bool is_proposed(const Proposal *child, const ProposedRule *rule)
{
    for (guint i = 0; i < child->rules->len; i++) {
        const ProposedRule *other = child->rules->pdata[i];
        if (g_strcmp0(other->table, rule->table) == 0 && same_names(other->columns, rule->columns) &&
            same_names(other->to, rule->to))
            return true;
    }
    return false;
}

/* `parent` is NULL if the config will not have it. */
static void propose_for_key(const DbForeignKey *key, Proposal *child, const Proposal *parent)
{
    g_autoptr(ProposedRule) rule = proposed_rule_new(RULE_REFERENCES);
    const char *obstacle = parent ? rule_find_columns(child, key->child.columns, rule->columns, &rule->doubt)
                                  : "its parent is not in this config";
    if (!obstacle)
        obstacle = rule_find_columns(parent, key->parent.columns, rule->to, &rule->doubt);
    if (obstacle) {
        rule_note_left_out(child, RULE_REFERENCES, key->child.columns, obstacle);
        return;
    }
    rule->table = proposal_id(parent);
    rule->doubt = find_doubt(key, parent, rule);
    if (!is_proposed(child, rule))
        g_ptr_array_add(child->rules, g_steal_pointer(&rule));
}

bool init_propose_references(DbPool *source, const GPtrArray *proposals, GError **error)
{
    g_autoptr(GPtrArray) keys = NULL;
    g_autoptr(GError) failure = NULL;
    if (!db_pool_run(source, list_foreign_keys, (void *)&keys, &failure)) {
        if (error_is(failure, ERROR_INTERRUPTED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        g_warning("no `references` rule is proposed, since the foreign keys cannot be listed: %s", failure->message);
        return true;
    }
    g_autoptr(GHashTable) by_name = index_proposals(proposals);
    for (guint i = 0; i < keys->len; i++) {
        const DbForeignKey *key = keys->pdata[i];
        Proposal *child = find_proposal(by_name, &key->child);
        if (child)
            propose_for_key(key, child, find_proposal(by_name, &key->parent));
    }
    return true;
}
