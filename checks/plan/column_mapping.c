#include "checks/plan/column_mapping.h"

#include "checks/plan/rewritten_columns.h"
#include "common/name_pairing.h"
#include "common/names.h"

static bool rule_picks(const ColumnRule *rule, const ColumnMapping *mapping)
{
    if (rule->name != NULL && !name_matches(rule->name, mapping->name))
        return false;
    if (rule->type == NULL || mapping->stored[SOURCE] == NULL)
        return rule->type == NULL;
    const char *type = mapping->stored[SOURCE]->type.name;
    g_autofree char *bare = g_strndup(type, strcspn(type, "("));
    return name_matches(rule->type, type) || name_matches(rule->type, bare);
}

static void merge_rule(ColumnRule *merged, const ColumnRule *rule)
{
    const char **const texts[] = {&merged->target, &merged->tolerance,   &merged->min,
                                  &merged->max,    &merged->sql[SOURCE], &merged->sql[TARGET]};
    const char *const given[] = {rule->target, rule->tolerance,   rule->min,
                                 rule->max,    rule->sql[SOURCE], rule->sql[TARGET]};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i] == NULL)
            *texts[i] = given[i];
    if (merged->scale == UNBOUNDED && merged->digits == UNBOUNDED && rule->rounding != ROUNDING_ROUND)
        merged->rounding = rule->rounding;
    merged->scale = merged->scale != UNBOUNDED ? merged->scale : rule->scale;
    merged->digits = merged->digits != UNBOUNDED ? merged->digits : rule->digits;
}

static void add_mapping(Plan *plan, const char *name, const DbColumn *stored)
{
    ColumnMapping *mapping = g_new(ColumnMapping, 1);
    *mapping = (ColumnMapping){.name = g_strdup(name),
                               .stored = {stored},
                               .rule = column_rule_default(),
                               .waiver = waivers_find(plan->request.waivers, WAIVER_COLUMN, name),
                               .ignored = name_matches_any(plan->spec->ignore_columns, name)};
    const GArray *rules = plan->spec->column_rules;
    for (guint i = 0; rules != NULL && i < rules->len; i++)
        if (rule_picks(&g_array_index(rules, ColumnRule, i), mapping))
            merge_rule(&mapping->rule, &g_array_index(rules, ColumnRule, i));
    g_ptr_array_add(plan->mappings, mapping);
}

static bool has_mapping(const Plan *plan, const char *name)
{
    for (guint i = 0; i < plan->mappings->len; i++)
        if (name_matches(name, ((const ColumnMapping *)plan->mappings->pdata[i])->name))
            return true;
    return false;
}

static bool lists_shard(char *const *names)
{
    return names != NULL && g_strv_contains((const char *const *)names, SHARD_COLUMN);
}

/* A rule with source_sql may also add a column, under a name that the source does not have. */
static void add_source_columns(Plan *plan, const GPtrArray *columns)
{
    const TableSpec *spec = plan->spec;
    for (guint i = 0; i < columns->len; i++)
        add_mapping(plan, ((const DbColumn *)columns->pdata[i])->name, columns->pdata[i]);
    for (guint i = 0; spec->column_rules != NULL && i < spec->column_rules->len; i++) {
        const ColumnRule *rule = &g_array_index(spec->column_rules, ColumnRule, i);
        if (rule->name != NULL && !name_is_glob(rule->name) && !has_mapping(plan, rule->name) &&
            (rule->sql[SOURCE] != NULL || strcmp(rule->name, SHARD_COLUMN) == 0))
            add_mapping(plan, rule->name, NULL);
    }
    if ((lists_shard(spec->key) || lists_shard(spec->group_by)) && !has_mapping(plan, SHARD_COLUMN))
        add_mapping(plan, SHARD_COLUMN, NULL);
}

/* Names that a rule gives, or that are equal, are mapped first, so that a looser match cannot take them. */
static bool map_exact_names(Plan *plan, GPtrArray *unclaimed, GError **error)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    for (guint i = 0; i < plan->mappings->len; i++) {
        ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->rule.target == NULL)
            continue;
        mapping->stored[TARGET] = relation_need_column(target, mapping->rule.target, "columns", error);
        if (mapping->stored[TARGET] != NULL)
            g_ptr_array_remove(unclaimed, mapping->stored[TARGET]->name);
        else if (!plan_keep_problem(plan, error))
            return false;
    }
    for (guint i = 0; i < plan->mappings->len; i++) {
        ColumnMapping *mapping = plan->mappings->pdata[i];
        const DbColumn *same = mapping->rule.target == NULL ? db_table_column(target->table, mapping->name) : NULL;
        if (same != NULL && g_ptr_array_remove(unclaimed, same->name))
            mapping->stored[TARGET] = same;
    }
    return true;
}

static void map_similar_names(Plan *plan, const GPtrArray *unclaimed)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    g_autoptr(GHashTable) claims = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->mappings->len; i++) {
        ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->stored[TARGET] != NULL || mapping->rule.target != NULL)
            continue;
        const char *found = NULL;
        g_autoptr(GError) error = NULL;
        const bool clear = names_find(unclaimed, mapping->name, &found, &error);
        const char *rival = g_hash_table_lookup(claims, found);
        if (clear && found != NULL && rival == NULL) {
            mapping->stored[TARGET] = db_table_column(target->table, found);
            g_hash_table_insert(claims, (gpointer)found, mapping->name);
        } else if (found != NULL && !mapping->ignored) {
            g_ptr_array_add(
                plan->problems,
                clear ? g_strdup_printf("columns '%s' and '%s' could both be '%s' of %s; give one a rule "
                                        "with `target`",
                                        rival, mapping->name, found, target->label)
                      : g_strdup_printf("in %s, column %s with a rule's `target`", target->label, error->message));
        }
    }
}

/* A column that the first shard lacks would otherwise go unnoticed. */
static void check_shards_agree(Plan *plan)
{
    for (guint i = 1; i < plan->relations[SOURCE]->len && plan->problems->len == 0; i++) {
        const Relation *first = plan_relation(plan, SOURCE, 0);
        const Relation *shard = plan_relation(plan, SOURCE, i);
        for (guint k = 0; k < shard->table->columns->len; k++) {
            const char *name = ((const DbColumn *)shard->table->columns->pdata[k])->name;
            const DbColumn *known = NULL;
            if (relation_find_column(first, name, &known, NULL) && known == NULL &&
                !name_matches_any(plan->spec->ignore_columns, name))
                g_ptr_array_add(plan->problems, g_strdup_printf("shard %s has a column '%s' that %s lacks; align them, "
                                                                "or list it in ignore_columns",
                                                                shard->label, name, first->label));
        }
    }
}

bool plan_map_columns(Plan *plan, const GPtrArray *source_columns, GError **error)
{
    add_source_columns(plan, source_columns);
    check_shards_agree(plan);
    const GPtrArray *columns = plan_relation(plan, TARGET, 0)->table->columns;
    g_autoptr(GPtrArray) unclaimed = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(unclaimed, ((const DbColumn *)columns->pdata[i])->name);
    if (!map_exact_names(plan, unclaimed, error))
        return false;
    map_similar_names(plan, unclaimed);
    if (plan->problems->len == 0)
        plan_map_rewritten_columns(plan);
    return true;
}

bool plan_masks(const Plan *plan, const ColumnMapping *mapping)
{
    const DbColumn *copy = mapping->stored[TARGET];
    return name_matches_any(plan->spec->mask_columns, mapping->name) ||
           (copy != NULL && name_matches_any(plan->spec->mask_columns, copy->name));
}

static bool look_up(const Plan *plan, const char *name, const ColumnMapping **mapping, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < plan->mappings->len; i++)
        g_ptr_array_add(names, ((const ColumnMapping *)plan->mappings->pdata[i])->name);
    const char *found = NULL;
    guint position = 0;
    if (!names_find(names, name, &found, error))
        return false;
    /* With no source to describe, the mappings may have the target's names. */
    if (found == NULL && plan->relations[SOURCE]->len == 0 && plan->relations[TARGET]->len > 0 &&
        !names_find_copy(names, name, plan_relation(plan, TARGET, 0)->dialect->name_limit, &found, error))
        return false;
    *mapping = g_ptr_array_find(names, found, &position) ? plan->mappings->pdata[position] : NULL;
    return true;
}

const ColumnMapping *plan_mapping_named(const Plan *plan, const char *name)
{
    const ColumnMapping *mapping = NULL;
    return look_up(plan, name, &mapping, NULL) ? mapping : NULL;
}

const ColumnMapping *plan_need_mapping(const Plan *plan, const char *name, const char *setting, GError **error)
{
    const ColumnMapping *mapping = NULL;
    const Relation *relation = plan_relation(plan, plan->relations[SOURCE]->len > 0 ? SOURCE : TARGET, 0);
    if (!look_up(plan, name, &mapping, error))
        g_prefix_error(error, "%s: ", setting);
    else if (mapping == NULL && relation_need_column(relation, name, setting, error) != NULL)
        error_set(error, ERROR_USAGE, "%s: '%s' is the target's name; use the source's", setting, name);
    return mapping;
}

const ColumnMapping *plan_find_mapping(Plan *plan, const char *name, const char *setting)
{
    GError *error = NULL;
    const ColumnMapping *mapping = plan_need_mapping(plan, name, setting, &error);
    if (mapping == NULL)
        plan_keep_problem(plan, &error);
    return mapping;
}
