#include "checks/objects/table_objects.h"

#include "checks/objects/object_columns.h"
#include "checks/objects/object_matching.h"
#include "common/names.h"

/* Adds its result, if it is a check that the type of the target's column makes needless. */
static bool is_kept_by_type(const Migration *migration, const TablePair *pair, const DbObject *source)
{
    const DbColumn *column = object_json_column(migration, pair, SOURCE, source);
    const char *name = column != NULL ? table_pair_target_column(pair, column->name) : NULL;
    const DbColumn *copy = name != NULL ? table_pair_column(pair, TARGET, name) : NULL;
    if (copy == NULL || copy->type.kind != TYPE_JSON || copy->type.dynamic || migration_has_one_engine(migration))
        return false;
    g_autofree char *message = g_strdup_printf("the target's column %s is of a JSON type", name);
    migration_add(migration, pair, source, OBJECT_MATCH, message);
    return true;
}

/* A unique key on the columns of the source's primary key refuses no row that the source took. */
static bool repeats_primary_key(const Migration *migration, const TablePair *pair, const DbObject *target)
{
    g_autoptr(GPtrArray) keys = migration_objects(migration, pair, SOURCE, OBJECT_PRIMARY_KEY);
    return target->kind == OBJECT_UNIQUE && target->text[OBJECT_DEFINITION] == NULL && keys->len > 0 &&
           object_columns_pair(pair, ((const DbObject *)keys->pdata[0])->columns, target->columns);
}

static void note_target_only(const Migration *migration, const TablePair *pair, const DbObject *target)
{
    g_autofree char *hidden = migration_hidden(migration, pair, SOURCE, target->kind);
    const DbColumn *json = object_json_column(migration, pair, TARGET, target);
    if (target->kind == OBJECT_TRIGGER || hidden != NULL || (json != NULL && json->type.kind == TYPE_JSON))
        return;
    g_autofree char *label = migration_label(migration, TARGET, target);
    g_autofree char *columns = object_columns_text(migration, pair, TARGET, target);
    g_autofree char *note = g_strdup_printf("only the target's %s has the constraint %s on (%s), so it may refuse rows "
                                            "that the source took",
                                            pair->spec->id, label, columns);
    g_ptr_array_add(migration->notes, g_utf8_make_valid(note, -1));
}

/* PostgreSQL lets the triggers of many tables share a name. Elsewhere, each copy has to add its table's. */
static NameFit object_name_fit(const Migration *migration, const DbObject *source, const DbObject *target)
{
    const NameLimit limit = migration->catalog[TARGET]->dialect->name_limit;
    const char *name = source->text[OBJECT_NAME];
    const NameFit fit = name_fit(name, target->text[OBJECT_NAME], limit);
    if (fit != NAME_UNRELATED || source->kind != OBJECT_TRIGGER ||
        migration->catalog[SOURCE]->syntax != SYNTAX_POSTGRESQL || migration_has_one_engine(migration))
        return fit;
    g_autofree char *prefixed = g_strjoin("_", target->text[OBJECT_TABLE], name, NULL);
    g_autofree char *suffixed = g_strjoin("_", name, target->text[OBJECT_TABLE], NULL);
    const bool adds_table = name_equal_any_case(prefixed, target->text[OBJECT_NAME]) ||
                            name_equal_any_case(suffixed, target->text[OBJECT_NAME]);
    return adds_table ? NAME_NORMALISED : NAME_UNRELATED;
}

void table_objects_compare(const Migration *migration, const TablePair *pair, ObjectKind kind)
{
    g_autoptr(GPtrArray) sources = migration_objects(migration, pair, SOURCE, kind);
    g_autoptr(GPtrArray) targets = migration_objects(migration, pair, TARGET, kind);
    const guint own_kind = targets->len;
    if (kind == OBJECT_UNIQUE)
        g_ptr_array_extend_and_steal(targets, migration_objects(migration, pair, TARGET, OBJECT_PRIMARY_KEY));
    g_autoptr(ObjectMatching) matching = object_matching_new(migration, pair);
    g_autoptr(GPtrArray) sought = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        const DbObject *source = sources->pdata[i];
        if (is_kept_by_type(migration, pair, source))
            continue;
        g_ptr_array_add(sought, (gpointer)source);
        for (guint k = 0; k < targets->len; k++) {
            const DbObject *target = targets->pdata[k];
            object_matching_offer(matching, source, target, object_name_fit(migration, source, target));
        }
    }
    object_matching_report(matching, sought);
    for (guint i = 0; i < own_kind; i++)
        if (!object_matching_explains(matching, targets->pdata[i]) &&
            !repeats_primary_key(migration, pair, targets->pdata[i]))
            note_target_only(migration, pair, targets->pdata[i]);
}
