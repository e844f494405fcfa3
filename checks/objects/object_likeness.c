#include "checks/objects/object_likeness.h"

#include "checks/objects/definitions.h"
#include "checks/objects/object_columns.h"
#include "common/name_pairing.h"

typedef struct {
    const Migration *migration;
    const TablePair *pair;
    const DbObject *object[SIDES];
} ObjectPair;

static const ObjectLikeness unrelated = {.status = OBJECT_MISSING};

G_GNUC_PRINTF(2, 3) static ObjectLikeness likeness(ObjectStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (ObjectLikeness){.status = status, .message = message};
}

static const char *text_of(const ObjectPair *both, Side side, DbObjectField field)
{
    return both->object[side]->text[field] != NULL ? both->object[side]->text[field] : "";
}

static char *columns_text(const ObjectPair *both, Side side)
{
    return object_columns_text(both->migration, both->pair, side, both->object[side]);
}

static bool on_same_columns(const ObjectPair *both)
{
    g_autoptr(GPtrArray) source = object_columns(both->migration, both->pair, SOURCE, both->object[SOURCE]);
    g_autoptr(GPtrArray) target = object_columns(both->migration, both->pair, TARGET, both->object[TARGET]);
    return object_columns_pair(both->pair, source, target);
}

static DefinitionLikeness compare_field(const ObjectPair *both, DbObjectField field)
{
    const ObjectCatalog *const *catalog = both->migration->catalog;
    const ObjectKind kind = both->object[SOURCE]->kind;
    g_autoptr(GHashTable) names = name_map_new();
    if (kind == OBJECT_VIEW || kind == OBJECT_TRIGGER)
        name_map_add(names, text_of(both, SOURCE, OBJECT_NAME), text_of(both, TARGET, OBJECT_NAME));
    for (guint i = 0; both->pair != NULL && i < both->pair->table[SOURCE]->columns->len; i++) {
        const char *column = ((const DbColumn *)both->pair->table[SOURCE]->columns->pdata[i])->name;
        const char *copy = g_hash_table_lookup(both->pair->targets, column);
        if (copy != NULL)
            name_map_add(names, column, copy);
    }
    const bool is_kept_as_written =
        kind == OBJECT_ROUTINE || (kind == OBJECT_TRIGGER && catalog[SOURCE]->syntax != SYNTAX_POSTGRESQL);
    const DefinitionContext context = {
        .syntax = {catalog[SOURCE]->syntax, catalog[TARGET]->syntax},
        .schema = {text_of(both, SOURCE, OBJECT_SCHEMA), text_of(both, TARGET, OBJECT_SCHEMA)},
        .tables = both->migration->table_names,
        .other_names = names,
        .printed_by_two_versions =
            !is_kept_as_written && g_strcmp0(catalog[SOURCE]->version, catalog[TARGET]->version) != 0};
    return definitions_compare(text_of(both, SOURCE, field), text_of(both, TARGET, field), &context);
}

/* Unrelated if neither side hides anything. */
static ObjectLikeness hidden_details(const ObjectPair *both, const char *known)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        if (both->object[side]->hidden == NULL)
            continue;
        g_autofree char *reason = reason_at(side, both->object[side]->hidden);
        return likeness(OBJECT_NOT_COMPARED, "%s; %s", known, reason);
    }
    return unrelated;
}

/* A definition may hold a secret, so it is not shown. */
static ObjectLikeness definitions_likeness(const ObjectPair *both)
{
    const ObjectLikeness hidden = hidden_details(both, "the target has it, but its definition was not compared");
    if (hidden.message != NULL)
        return hidden;
    switch (compare_field(both, OBJECT_DEFINITION)) {
    case DEFINITIONS_SAME:
        return likeness(OBJECT_MATCH, "the definitions are the same");
    case DEFINITIONS_ALIKE:
        return likeness(OBJECT_NOT_COMPARED, "the definitions differ only in parentheses or casts, which the two "
                                             "servers' versions may print differently");
    default:
        return likeness(OBJECT_DIFFER, "the definitions differ");
    }
}

static ObjectLikeness key_likeness(const ObjectPair *both)
{
    g_autofree char *source_columns = columns_text(both, SOURCE);
    g_autofree char *target_columns = columns_text(both, TARGET);
    if (!on_same_columns(both))
        return both->object[SOURCE]->kind != OBJECT_PRIMARY_KEY
                   ? unrelated
                   : likeness(OBJECT_DIFFER, "the target's primary key is on (%s), not on (%s)", target_columns,
                              source_columns);
    const bool is_plain[SIDES] = {both->object[SOURCE]->text[OBJECT_DEFINITION] == NULL,
                                  both->object[TARGET]->text[OBJECT_DEFINITION] == NULL};
    if (is_plain[SOURCE] && is_plain[TARGET])
        return likeness(OBJECT_MATCH, "the target has it on (%s)", target_columns);
    if (is_plain[SOURCE] != is_plain[TARGET])
        return likeness(OBJECT_DIFFER, "only the %s's key on (%s) is partial, or on an expression or a prefix",
                        side_name(is_plain[SOURCE] ? TARGET : SOURCE), source_columns);
    const bool is_shown = both->migration->catalog[SOURCE]->syntax != SYNTAX_UNKNOWN;
    if (migration_has_one_engine(both->migration) ||
        (is_shown && compare_field(both, OBJECT_DEFINITION) == DEFINITIONS_SAME))
        return definitions_likeness(both);
    return likeness(OBJECT_NOT_COMPARED,
                    "both keys on (%s) are partial, or on an expression or a prefix; across engines, definitions are "
                    "not compared",
                    source_columns);
}

static bool is_copy_of(const ObjectPair *both, const char *original, const char *copy)
{
    return name_fit(original, copy, both->migration->catalog[TARGET]->dialect->name_limit) != NAME_UNRELATED;
}

static const DbObjectOwner *parent_of(const ObjectPair *both, Side side)
{
    return object_catalog_owner(both->migration->catalog[side], text_of(both, side, OBJECT_PARENT_SCHEMA),
                                text_of(both, side, OBJECT_PARENT));
}

/* A parent that is not compared goes by its name, and must be beside its child on both sides or on neither. */
static bool has_same_parent(const ObjectPair *both, const TablePair *parents)
{
    if (parents != NULL)
        return migration_owner(both->migration, parents, TARGET) == parent_of(both, TARGET);
    const char *name[SIDES];
    const char *schema[SIDES];
    bool is_beside[SIDES];
    for (Side side = SOURCE; side < SIDES; side++) {
        name[side] = text_of(both, side, OBJECT_PARENT);
        schema[side] = text_of(both, side, OBJECT_PARENT_SCHEMA);
        is_beside[side] = g_str_equal(schema[side], text_of(both, side, OBJECT_SCHEMA));
    }
    g_autofree char *copy = migration_copy_name(both->migration, name[SOURCE]);
    return ((is_beside[SOURCE] && is_beside[TARGET]) || is_copy_of(both, schema[SOURCE], schema[TARGET])) &&
           (is_copy_of(both, copy, name[TARGET]) || is_copy_of(both, name[SOURCE], name[TARGET]));
}

static bool is_column_of(const TablePair *pair, const char *source, const char *target)
{
    const DbColumn *column = table_pair_column(pair, TARGET, target);
    return column != NULL && g_strcmp0(table_pair_target_column(pair, source), column->name) == 0;
}

static bool refers_alike(const ObjectPair *both)
{
    const DbObject *source = both->object[SOURCE];
    const DbObject *target = both->object[TARGET];
    const TablePair *parents = g_hash_table_lookup(both->migration->pair_of, parent_of(both, SOURCE));
    bool alike = source->columns->len == source->parent_columns->len &&
                 target->columns->len == target->parent_columns->len && has_same_parent(both, parents);
    for (guint i = 0; alike && i < source->columns->len; i++) {
        guint k = 0;
        while (k < target->columns->len &&
               !is_column_of(both->pair, source->columns->pdata[i], target->columns->pdata[k]))
            k++;
        alike =
            k < target->columns->len &&
            (parents != NULL ? is_column_of(parents, source->parent_columns->pdata[i], target->parent_columns->pdata[k])
                             : is_copy_of(both, source->parent_columns->pdata[i], target->parent_columns->pdata[k]));
    }
    return alike;
}

/* schema.table (a, b), with the schema only if it is not the child's. */
static char *parent_text(const DbObject *key)
{
    const bool is_beside = g_strcmp0(key->text[OBJECT_PARENT_SCHEMA], key->text[OBJECT_SCHEMA]) == 0;
    GString *text = g_string_new(is_beside ? NULL : key->text[OBJECT_PARENT_SCHEMA]);
    g_string_append_printf(text, "%s%s (", text->len > 0 ? "." : "", key->text[OBJECT_PARENT]);
    for (guint i = 0; i < key->parent_columns->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (const char *)key->parent_columns->pdata[i]);
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static const char *action_of(const ObjectPair *both, Side side, DbObjectField event)
{
    return g_str_equal(text_of(both, side, event), "RESTRICT") ? "NO ACTION" : text_of(both, side, event);
}

static ObjectLikeness foreign_key_likeness(const ObjectPair *both)
{
    if (!on_same_columns(both))
        return unrelated;
    g_autofree char *source_parent = parent_text(both->object[SOURCE]);
    g_autofree char *target_parent = parent_text(both->object[TARGET]);
    if (!refers_alike(both))
        return likeness(OBJECT_DIFFER, "it refers to %s at the source, but to %s at the target", source_parent,
                        target_parent);
    const ObjectLikeness hidden = hidden_details(both, "the target has it, but its actions were not compared");
    if (hidden.message != NULL)
        return hidden;
    for (DbObjectField event = OBJECT_ON_UPDATE; event <= OBJECT_ON_DELETE; event++)
        if (!g_str_equal(action_of(both, SOURCE, event), action_of(both, TARGET, event)))
            return likeness(OBJECT_DIFFER, "%s is %s at the source, but %s at the target",
                            event == OBJECT_ON_UPDATE ? "ON UPDATE" : "ON DELETE", text_of(both, SOURCE, event),
                            text_of(both, TARGET, event));
    g_autofree char *columns = columns_text(both, TARGET);
    return likeness(OBJECT_MATCH, "the target has it from (%s) to %s", columns, target_parent);
}

static ObjectLikeness check_likeness(const ObjectPair *both)
{
    if (!on_same_columns(both))
        return unrelated;
    if (migration_has_one_engine(both->migration))
        return definitions_likeness(both);
    /* What only stands for MariaDB's JSON type stands for no other check. */
    const DbColumn *json = object_json_column(both->migration, both->pair, TARGET, both->object[TARGET]);
    if (json != NULL && json->type.kind == TYPE_JSON && !json->type.dynamic)
        return unrelated;
    g_autofree char *columns = columns_text(both, TARGET);
    return likeness(OBJECT_MATCH, "the target has a check on (%s); across engines, definitions are not compared",
                    columns);
}

static ObjectLikeness named_likeness(const ObjectPair *both)
{
    if (!migration_has_one_engine(both->migration))
        return likeness(OBJECT_MATCH, "the target has one of this name; across engines, definitions are not compared");
    return compare_field(both, OBJECT_SIGNATURE) == DEFINITIONS_SAME ? definitions_likeness(both) : unrelated;
}

/* A constraint may be in a better state than the source's, but a trigger that has begun to fire is a change. */
static char *worse_state(const ObjectPair *both)
{
    const DbObjectState source = both->object[SOURCE]->state;
    const DbObjectState target = both->object[TARGET]->state;
    const ObjectKind kind = both->object[SOURCE]->kind;
    if (target > source && target == STATE_DISABLED)
        return g_strdup("it is disabled or not enforced at the target");
    if (target > source)
        return g_strdup(kind == OBJECT_VIEW ? "it has not been filled at the target"
                                            : "it is not valid at the target: the rows that were there have not been "
                                              "checked against it");
    return kind == OBJECT_TRIGGER && target < source ? g_strdup("it is disabled at the source, but fires at the target")
                                                     : NULL;
}

/* What failed at the source already was not broken by the migration. */
static char *new_fault(const ObjectPair *both)
{
    const DbObjectFault fault = both->object[TARGET]->fault;
    if (fault == both->object[SOURCE]->fault)
        return NULL;
    if (fault == FAULT_DEFINER_LOST)
        return g_strdup_printf("it fails at the target, which has no account for its definer %s",
                               text_of(both, TARGET, OBJECT_DEFINER));
    return fault == FAULT_INVALID_VIEW ? g_strdup("it fails at the target: something that it reads is gone") : NULL;
}

static char *other_options(const ObjectPair *both)
{
    const bool is_shown = both->object[SOURCE]->hidden == NULL && both->object[TARGET]->hidden == NULL;
    if (!migration_has_one_engine(both->migration) || !is_shown ||
        compare_field(both, OBJECT_OPTIONS) == DEFINITIONS_SAME)
        return NULL;
    return g_strdup_printf("its options are (%s) at the source, but (%s) at the target",
                           text_of(both, SOURCE, OBJECT_OPTIONS), text_of(both, TARGET, OBJECT_OPTIONS));
}

/* What a whole table has, each of its partitions has. */
static bool covers_partition(const ObjectPair *both)
{
    const char *source = both->object[SOURCE]->text[OBJECT_PARTITION];
    const char *target = both->object[TARGET]->text[OBJECT_PARTITION];
    return target == NULL || (source != NULL && is_copy_of(both, source, target));
}

ObjectLikeness object_likeness(const Migration *migration, const TablePair *pair, const DbObject *source,
                               const DbObject *target)
{
    const ObjectPair both = {.migration = migration, .pair = pair, .object = {source, target}};
    if (!covers_partition(&both))
        return unrelated;
    const ObjectKind kind = source->kind;
    const ObjectLikeness found = kind == OBJECT_PRIMARY_KEY || kind == OBJECT_UNIQUE ? key_likeness(&both)
                                 : kind == OBJECT_FOREIGN_KEY                        ? foreign_key_likeness(&both)
                                 : kind == OBJECT_CHECK                              ? check_likeness(&both)
                                                                                     : named_likeness(&both);
    if (found.status == OBJECT_MISSING || found.status == OBJECT_DIFFER)
        return found;
    char *flaw = worse_state(&both);
    if (flaw == NULL)
        flaw = new_fault(&both);
    if (flaw == NULL)
        flaw = other_options(&both);
    if (flaw == NULL && (found.status != OBJECT_MATCH || target->fault != FAULT_DEFINER_UNKNOWN))
        return found;
    g_autofree char *message = found.message;
    return flaw != NULL ? (ObjectLikeness){.status = OBJECT_DIFFER, .message = flaw}
                        : likeness(OBJECT_MATCH, "%s; the account cannot see whether its definer exists", message);
}

char *object_absence(const Migration *migration, const TablePair *pair, const DbObject *source)
{
    if (source->kind == OBJECT_VIEW || source->kind == OBJECT_TRIGGER || source->kind == OBJECT_ROUTINE)
        return g_strdup_printf("the target has no such %s", object_kind_name(source->kind));
    g_autofree char *columns = object_columns_text(migration, pair, SOURCE, source);
    if (source->kind == OBJECT_FOREIGN_KEY) {
        g_autofree char *parent = parent_text(source);
        return g_strdup_printf("the target has no foreign key from (%s) to %s", columns, parent);
    }
    return g_strdup_printf("the target has no %s on (%s)",
                           source->kind == OBJECT_PRIMARY_KEY ? "primary key"
                           : source->kind == OBJECT_UNIQUE    ? "unique key"
                                                              : "such check",
                           columns);
}
