#include "checks/plan/roles.h"

#include "checks/plan/column_mapping.h"
#include "checks/plan/table_lookup.h"
#include "common/names.h"

/* Text or binary that may be this long on both sides is a large column. */
enum { LARGE_LENGTH = 65535 };

static ssize_t position_of(const Plan *plan, const ColumnMapping *mapping)
{
    for (guint i = 0; i < plan->columns->len; i++)
        if (plan_column(plan, i)->mapping == mapping)
            return i;
    return NO_COLUMN;
}

static size_t add_once(Plan *plan, const ColumnMapping *mapping)
{
    if (position_of(plan, mapping) == NO_COLUMN)
        plan_add_column(plan, mapping, PART_WHOLE);
    return (size_t)position_of(plan, mapping);
}

static const ColumnMapping *mapping_with(const Plan *plan, Side side, const DbColumn *stored)
{
    for (guint i = 0; i < plan->mappings->len && stored != NULL; i++)
        if (((const ColumnMapping *)plan->mappings->pdata[i])->stored[side] == stored)
            return plan->mappings->pdata[i];
    return NULL;
}

static bool is_constant(const Relation *relation, const DbColumn *column)
{
    for (guint i = 0; i < relation->bounds->len; i++) {
        const Bound *bound = &g_array_index(relation->bounds, Bound, i);
        if (bound->column == column && bound->names_partition)
            return true;
    }
    return false;
}

/*
 * The mappings of the index's columns, or NULL if the other side lacks one. A partition column that only this side has
 * is left out, since it is the same in every row.
 */
static GPtrArray *key_from_index(const Plan *plan, Side side, const DbIndex *index)
{
    const Relation *relation = plan_relation(plan, side, 0);
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    for (guint i = 0; i < index->columns->len; i++) {
        const DbColumn *stored = db_table_column(relation->table, index->columns->pdata[i]);
        const ColumnMapping *mapping = mapping_with(plan, side, stored);
        if (mapping != NULL && mapping_has_target(mapping) && !mapping->ignored)
            g_ptr_array_add(key, (gpointer)mapping);
        else if (!is_constant(relation, stored))
            return NULL;
    }
    return key->len > 0 ? g_steal_pointer(&key) : NULL;
}

static void find_key(Plan *plan)
{
    for (Side side = plan->relations[SOURCE]->len > 0 ? SOURCE : TARGET; side < SIDES; side++) {
        DbTable candidates = *plan_relation(plan, side, 0)->table;
        g_autoptr(GPtrArray) indexes = g_ptr_array_new();
        g_ptr_array_extend(indexes, candidates.indexes, NULL, NULL);
        candidates.indexes = indexes;
        for (const DbIndex *index = NULL; (index = catalog_key(&candidates)) != NULL;) {
            g_autoptr(GPtrArray) key = key_from_index(plan, side, index);
            for (guint i = 0; key != NULL && i < key->len; i++)
                add_once(plan, key->pdata[i]);
            if (key != NULL)
                return;
            g_ptr_array_remove(indexes, (gpointer)index);
        }
    }
}

void plan_add_key(Plan *plan)
{
    if (plan->spec->key == NULL)
        find_key(plan);
    for (char *const *name = plan->spec->key; name != NULL && *name != NULL; name++) {
        const ColumnMapping *mapping = plan_find_mapping(plan, *name, "key");
        if (mapping != NULL && mapping_has_target(mapping))
            add_once(plan, mapping);
        else if (mapping != NULL)
            g_ptr_array_add(plan->problems, g_strdup_printf("key: %s has no column '%s'; name it there with a rule's "
                                                            "`target`, or choose another key",
                                                            plan_relation(plan, TARGET, 0)->label, *name));
    }
    plan->role_end[ROLE_KEY] = plan->columns->len;
}

static GPtrArray *find_all(Plan *plan, char *const *names, const char *setting)
{
    GPtrArray *found = g_ptr_array_new();
    for (; names != NULL && *names != NULL; names++) {
        const ColumnMapping *mapping = plan_find_mapping(plan, *names, setting);
        if (mapping != NULL && !mapping_has_target(mapping))
            g_ptr_array_add(plan->notes,
                            g_strdup_printf("%s: the target has no '%s', so it was left out", setting, *names));
        else if (mapping != NULL && !g_ptr_array_find(found, mapping, NULL))
            g_ptr_array_add(found, (gpointer)mapping);
    }
    return found;
}

/* The mappings that hash_columns picks; NULL if it is not set, which means all. */
static GPtrArray *find_hash_columns(Plan *plan)
{
    GPtrArray *found = plan->spec->hash_columns != NULL && *plan->spec->hash_columns != NULL ? g_ptr_array_new() : NULL;
    for (char *const *name = plan->spec->hash_columns; found != NULL && *name != NULL; name++) {
        const guint before = found->len;
        for (guint i = 0; i < plan->mappings->len && name_is_glob(*name); i++)
            if (name_matches(*name, ((const ColumnMapping *)plan->mappings->pdata[i])->name))
                g_ptr_array_add(found, plan->mappings->pdata[i]);
        if (found->len == before)
            g_ptr_array_add(found, (gpointer)plan_find_mapping(plan, *name, "hash_columns"));
    }
    return found;
}

static bool is_large(const Plan *plan, const ColumnMapping *mapping)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const DbType *type = mapping->stored[side] != NULL ? &mapping->stored[side]->type : NULL;
        if (type == NULL || mapping->rule.sql[side] != NULL || type->is_enum ||
            (type->kind != TYPE_TEXT && type->kind != TYPE_BINARY) ||
            (type->length != UNBOUNDED && type->length < LARGE_LENGTH))
            return false;
    }
    return plan->purpose == PLAN_FOR_CHECK && plan->spec->large_columns != LARGE_FULL;
}

static bool can_sample_large(const Plan *plan, const ColumnMapping *mapping)
{
    for (Side side = SOURCE; side < SIDES; side++)
        for (guint i = 0; i < plan->relations[side]->len; i++)
            if (plan_relation(plan, side, i)->dialect->large_head == NULL)
                return false;
    return mapping->stored[SOURCE]->type.kind == mapping->stored[TARGET]->type.kind;
}

static void add_name(GString *list, const char *name)
{
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", name);
}

/* With no key, the hash is what pairs rows. So a waived column is kept out of it, and added to `set_apart`. */
static void add_hashed(Plan *plan, GPtrArray *measured, GPtrArray *set_apart)
{
    g_autoptr(GPtrArray) wanted = find_hash_columns(plan);
    g_autoptr(GString) unhashed = g_string_new(NULL);
    g_autoptr(GString) large = g_string_new(NULL);
    const bool skips = plan->spec->large_columns == LARGE_SKIP;
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (!mapping_has_target(mapping) || position_of(plan, mapping) != NO_COLUMN)
            continue;
        if (mapping->ignored || plan_leaves_alone(plan, mapping) ||
            (wanted != NULL && !g_ptr_array_find(wanted, mapping, NULL))) {
            add_name(unhashed, mapping->name);
        } else if (mapping->waiver != NULL && !plan_has_key(plan)) {
            g_ptr_array_add(set_apart, (gpointer)mapping);
        } else if (!is_large(plan, mapping) || g_ptr_array_find(measured, mapping, NULL) ||
                   (!skips && !can_sample_large(plan, mapping))) {
            plan_add_column(plan, mapping, PART_WHOLE);
        } else {
            add_name(large, mapping->name);
            for (ColumnPart part = PART_HEAD; part <= PART_LENGTH && !skips; part++)
                plan_add_column(plan, mapping, part);
        }
    }
    if (unhashed->len > 0)
        g_ptr_array_add(plan->notes, g_strconcat("left out of the row hash: ", unhashed->str, NULL));
    if (large->len > 0)
        g_ptr_array_add(plan->notes,
                        g_strconcat(skips ? "large columns skipped: "
                                          : "large columns compared by length and first 1,024 characters: ",
                                    large->str, NULL));
}

static void check_hidden_columns(Plan *plan)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < plan->relations[side]->len; i++) {
            const Relation *relation = plan_relation(plan, side, i);
            if (!relation->table->hides_columns || relation->is_query)
                continue;
            if (side == SOURCE && plan->request.level == LEVEL_L3 && plan->spec->hash_columns == NULL)
                g_ptr_array_add(plan->problems, g_strdup_printf("this account may read only some columns of %s; grant "
                                                                "SELECT on the table, or list them in hash_columns",
                                                                relation->label));
            else
                g_ptr_array_add(plan->notes,
                                g_strdup_printf("%s has columns that this account may not see", relation->label));
        }
    }
}

static const ColumnMapping *find_event_time(const Plan *plan)
{
    const Relation *source = plan_relation(plan, SOURCE, 0);
    for (guint i = 0; i < source->bounds->len; i++) {
        const Bound *bound = &g_array_index(source->bounds, Bound, i);
        if (!is_constant(source, bound->column))
            return mapping_with(plan, SOURCE, bound->column);
    }
    return NULL;
}

static void add_times(Plan *plan, const ColumnMapping *updated)
{
    const char *created = plan->spec->created_column;
    const ColumnMapping *const times[] = {updated, find_event_time(plan),
                                          created != NULL ? plan_find_mapping(plan, created, "created_column") : NULL};
    for (Role role = ROLE_DETAIL; role <= ROLE_SOURCE_ONLY; role++) {
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            if (times[i] != NULL && (role == ROLE_SOURCE_ONLY || mapping_has_target(times[i])))
                add_once(plan, times[i]);
        plan->role_end[role] = plan->columns->len;
    }
    plan->updated = position_of(plan, times[0]);
    plan->event_time = position_of(plan, times[1]);
    plan->created = position_of(plan, times[2]);
}

static void add_measures(Plan *plan, const GPtrArray *mappings, GArray *columns)
{
    for (guint i = 0; i < mappings->len; i++) {
        const size_t column = add_once(plan, mappings->pdata[i]);
        g_array_append_val(columns, column);
    }
}

/* Rules judge every row, so a sample is of no use to them. A name that does not fit is theirs to report. */
static void add_tested(Plan *plan)
{
    if (plan->purpose != PLAN_FOR_CHECK || plan->spec->sample < 1 || plan->columns->len == 0)
        return;
    for (guint i = 0; i < spec_rule_count(plan->spec); i++) {
        const Rule *rule = spec_rule(plan->spec, i);
        for (char *const *name = rule->columns; rule_tests_rows(rule) && *name != NULL; name++) {
            const ColumnMapping *mapping = plan_mapping_named(plan, *name);
            if (mapping != NULL && mapping_has_target(mapping) && plan_whole_column(plan, mapping) == NO_COLUMN)
                plan_add_column(plan, mapping, PART_WHOLE);
        }
    }
}

void plan_assign_roles(Plan *plan)
{
    const TableSpec *spec = plan->spec;
    check_hidden_columns(plan);
    plan_add_key(plan);
    if (!plan_has_key(plan))
        g_ptr_array_add(plan->notes, g_strdup(plan->request.level == LEVEL_L3
                                                  ? "no key: a changed row counts as one missing and one extra"
                                                  : "no key: only counts and sums were compared"));

    g_autoptr(GPtrArray) sums = find_all(plan, spec->sums, "sums");
    g_autoptr(GPtrArray) groups = find_all(plan, spec->group_by, "group_by");
    const ColumnMapping *updated =
        spec->updated_column != NULL ? plan_find_mapping(plan, spec->updated_column, "updated_column") : NULL;
    g_autoptr(GPtrArray) measured = g_ptr_array_copy(sums, NULL, NULL);
    g_ptr_array_extend(measured, groups, NULL, NULL);
    g_ptr_array_add(measured, (gpointer)updated);
    g_autoptr(GPtrArray) set_apart = g_ptr_array_new();
    if (plan->request.level == LEVEL_L3)
        add_hashed(plan, measured, set_apart);
    plan->role_end[ROLE_HASHED] = plan->columns->len;

    for (guint i = 0; i < set_apart->len; i++)
        add_once(plan, set_apart->pdata[i]);
    add_measures(plan, sums, plan->sums);
    add_measures(plan, groups, plan->groups);
    if (updated != NULL && mapping_has_target(updated) && !updated->ignored)
        add_once(plan, updated);
    plan->role_end[ROLE_MEASURED] = plan->columns->len;

    add_tested(plan);
    plan->role_end[ROLE_TESTED] = plan->columns->len;

    for (guint i = 0; i < plan->mappings->len && plan->purpose == PLAN_FOR_REPAIR; i++)
        if (mapping_has_target(plan->mappings->pdata[i]))
            add_once(plan, plan->mappings->pdata[i]);
    add_times(plan, updated);
}
