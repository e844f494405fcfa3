#include "checks/plan/digest_layout.h"

#include "checks/db/postgresql/nested_syntax.h"
#include "checks/plan/column_mapping.h"
#include "checks/plan/inputs.h"
#include "checks/plan/sql_text_form.h"
#include "checks/values/revision.h"
#include "common/json_util.h"

/* Raise it if the hash of every row changes, so that old digests are not taken for other data. See also revision.h. */
enum { DIGEST_FORMAT = 1, ID_DIGITS = 16 };

static const char *const kind_names[] = {
    [TYPE_OTHER] = "other",     [TYPE_ANY] = "any",         [TYPE_BOOLEAN] = "boolean", [TYPE_INTEGER] = "integer",
    [TYPE_DECIMAL] = "decimal", [TYPE_FLOAT32] = "float32", [TYPE_FLOAT64] = "float64", [TYPE_TEXT] = "text",
    [TYPE_BINARY] = "binary",   [TYPE_DATE] = "date",       [TYPE_TIME] = "time",       [TYPE_TIMESTAMP] = "timestamp",
    [TYPE_INSTANT] = "instant", [TYPE_UUID] = "uuid",       [TYPE_JSON] = "json",       [TYPE_ARRAY] = "array",
    [TYPE_MAP] = "map",         [TYPE_STRUCT] = "struct",
};

static const char *const notation_names[NOTATIONS] = {
    [NOTATION_NONE] = "",         [NOTATION_BITS] = "bits",       [NOTATION_GEOMETRY] = "geometry",
    [NOTATION_HSTORE] = "hstore", [NOTATION_INET] = "inet",       [NOTATION_INTERVAL] = "interval",
    [NOTATION_RANGE] = "range",   [NOTATION_SET] = "set",         [NOTATION_PATH] = "path",
    [NOTATION_POINTS] = "points", [NOTATION_POLYGON] = "polygon", [NOTATION_POSTGIS] = "postgis",
};

/* Writing */

static json_t *text_json(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return valid != NULL ? json_string(valid) : json_null();
}

static json_t *names_json(char *const *names)
{
    json_t *array = json_array();
    for (; names != NULL && *names != NULL; names++)
        json_array_append_new(array, text_json(*names));
    return array;
}

static json_t *rule_json(const ColumnRule *rule)
{
    return json_pack("[ooo iii oo oo]", text_json(rule->name), text_json(rule->type), text_json(rule->target),
                     rule->scale, rule->digits, (int)rule->rounding, text_json(rule->sql[SOURCE]),
                     text_json(rule->sql[TARGET]), text_json(rule->min), text_json(rule->max));
}

/* Of what a column's merged rule makes of the target's values. */
static char *rule_hash(const ColumnRule *merged)
{
    g_autoptr(json_t) rule = rule_json(merged);
    g_autofree char *text = json_dumps(rule, JSON_COMPACT);
    return digest_layout_id(text);
}

/* Of the settings that decide which of the target's rows and columns are read, and what is made of them. */
static char *settings_hash(const TableSpec *spec)
{
    const SideSpec *target = &spec->side[TARGET];
    g_autoptr(json_t) settings = json_pack(
        "[i ibi oooo ooooo ss]", DIGEST_FORMAT, (int)spec->level, spec->strict, (int)spec->large_columns,
        text_json(target->query), text_json(target->where), text_json(spec->updated_column),
        text_json(spec->deleted_column), names_json(spec->key), names_json(spec->sums), names_json(spec->group_by),
        names_json(spec->ignore_columns), names_json(spec->hash_columns), g_time_zone_get_identifier(spec->timezone),
        g_time_zone_get_identifier(db_pool_spec(spec->target)->timezone));
    json_array_append_new(settings, json_boolean(sides_share_a_zone(spec)));
    for (guint i = 0; spec->column_rules != NULL && i < spec->column_rules->len; i++)
        json_array_append_new(settings, rule_json(&g_array_index(spec->column_rules, ColumnRule, i)));
    g_autofree char *text = json_dumps(settings, JSON_COMPACT);
    return digest_layout_id(text);
}

/* Of a type, only what decides how the other side's values are read. */
static json_t *column_json(const char *name, const DbType *type)
{
    json_t *object = json_pack("{so ss sb si si}", "name", text_json(name), "kind", kind_names[type->kind], "padded",
                               type->padded, "digits", type->digits, "scale", type->scale);
    if (type->notation != NOTATION_NONE)
        json_object_set_new(object, "notation", json_string(notation_names[type->notation]));
    if (type->notation == NOTATION_BITS)
        json_object_set_new(object, "bits", json_integer(type->length));
    if (postgresql_syntax_needs_name(type))
        json_object_set_new(object, "native", text_json(type->name));
    if (type->srid != 0)
        json_object_set_new(object, "srid", json_integer(type->srid));
    if (type->members == NULL)
        return object;
    json_t *members = json_array();
    for (guint i = 0; i < type->members->len; i++) {
        const DbColumn *member = type->members->pdata[i];
        json_array_append_new(members, column_json(member->name, &member->type));
    }
    json_object_set_new(object, "members", members);
    return object;
}

/* Stands for the SQL that hashes a row of the target: the same SQL gives the same checksums. Empty if there is none. */
static char *row_hash_id(const Plan *plan, HashKind hash)
{
    g_autofree char *sql =
        text_form_row_hash(plan, plan_relation(plan, TARGET, 0), hash, plan->role_end[ROLE_MEASURED]);
    return sql != NULL ? digest_layout_id(sql) : g_strdup("");
}

char *digest_layout_write(const Plan *plan, HashKind hash)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const PlanColumn *column = plan_column(plan, i);
        const DbColumn *stored = column->mapping->stored[SOURCE];
        json_t *object = column_json(column->mapping->name, column->comparison.types[SOURCE]);
        json_object_set_new(object, "declared", text_json(stored != NULL ? stored->type.name : ""));
        const DbType *const *types = column->comparison.types;
        if (types[SOURCE]->dynamic && type_is_moment(types[SOURCE]) && !types[TARGET]->dynamic &&
            !type_is_moment(types[TARGET]))
            json_object_set_new(object, "dynamic", json_true()); /* see codec_reads_stored_times() */
        if (text_form_has_one_dialect(plan))
            json_object_set_new(object, "native", text_json(column->comparison.types[SOURCE]->name));
        g_autofree char *rule = rule_hash(&column->mapping->rule);
        json_object_set_new(object, "rule", json_string(rule));
        json_object_set_new(object, "part", json_integer(column->part));
        json_array_append_new(columns, object);
    }
    g_autofree char *settings = settings_hash(plan->spec);
    g_autoptr(json_t) layout = json_pack("{si ss sI so}", "revision", CANONICAL_REVISION, "settings", settings,
                                         "key_columns", (json_int_t)plan->role_end[ROLE_KEY], "columns", columns);
    if (hash != HASH_AUTO) {
        g_autofree char *id = row_hash_id(plan, hash);
        json_object_update_new(layout, json_pack("{si ss}", "hash", (int)hash, "row_hash", id));
    }
    return json_dumps(layout, JSON_COMPACT | JSON_ENSURE_ASCII);
}

char *digest_layout_id(const char *layout)
{
    char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, layout, -1);
    id[ID_DIGITS] = '\0';
    return id;
}

/* Reading */

static const char *text_or_empty(const json_t *object, const char *name)
{
    const char *text = json_text_member(object, name);
    return text != NULL ? text : "";
}

static int32_t bound_at(const json_t *object, const char *name)
{
    const json_t *bound = json_object_get(object, name);
    return json_is_integer(bound) ? (int32_t)json_integer_value(bound) : UNBOUNDED;
}

/* `type_member` is the member that names its type. */
static DbColumn *column_from_json(const json_t *object, const char *type_member)
{
    DbColumn *column = db_column_new(text_or_empty(object, "name"), TYPE_ANY, text_or_empty(object, type_member));
    for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++)
        if (strcmp(kind_names[kind], text_or_empty(object, "kind")) == 0)
            column->type.kind = (TypeKind)kind;
    for (Notation notation = NOTATION_NONE; notation < NOTATIONS; notation++)
        if (strcmp(notation_names[notation], text_or_empty(object, "notation")) == 0)
            column->type.notation = notation;
    column->type.padded = json_is_true(json_object_get(object, "padded"));
    column->type.length = bound_at(object, "bits");
    column->type.srid = (uint32_t)json_integer_value(json_object_get(object, "srid"));
    column->type.dynamic = json_is_true(json_object_get(object, "dynamic"));
    column->type.digits = bound_at(object, "digits");
    column->type.scale = bound_at(object, "scale");
    const json_t *members = json_object_get(object, "members");
    if (members != NULL)
        column->type.members = db_columns_new();
    for (size_t i = 0; i < json_array_size(members); i++)
        g_ptr_array_add(column->type.members, column_from_json(json_array_get(members, i), type_member));
    return column;
}

static ColumnPart part_of(const json_t *column)
{
    return (ColumnPart)json_integer_value(json_object_get(column, "part"));
}

static bool is_summed(const Plan *plan, const char *name)
{
    const Metric *metric = result_find_sum(plan->request.record.result, name);
    return metric != NULL && g_strcmp0(metric->value[TARGET], MASKED) != 0;
}

/* A record with no layout names its summed columns. Their source types are not known, and a rule may pick by those. */
static json_t *columns_of_sums(const Plan *plan)
{
    json_t *columns = json_array();
    for (guint i = 0; plan->spec->column_rules != NULL && i < plan->spec->column_rules->len; i++)
        if (g_array_index(plan->spec->column_rules, ColumnRule, i).type != NULL)
            return columns;
    const GPtrArray *names = plan->request.record.result->covered;
    for (guint i = 0; i < names->len; i++)
        if (is_summed(plan, names->pdata[i]))
            json_array_append_new(columns, json_pack("{ss}", "name", (const char *)names->pdata[i]));
    return columns;
}

/* NULL unless the target has that column. */
static const ColumnMapping *mapping_for(const Plan *plan, const json_t *column)
{
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (strcmp(mapping->name, text_or_empty(column, "name")) == 0)
            return mapping_has_target(mapping) ? mapping : NULL;
    }
    return NULL;
}

static const char *why_no_digest(const Plan *plan, const json_t *layout)
{
    if (plan->request.level == LEVEL_L1)
        return "L1 only counts";
    if (layout == NULL)
        return "its record has no digest";
    g_autofree char *settings = settings_hash(plan->spec);
    if (strcmp(settings, text_or_empty(layout, "settings")) != 0)
        return "its record was made under other settings";
    const json_t *columns = json_object_get(layout, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (mapping_for(plan, json_array_get(columns, i)) == NULL)
            return "the target no longer has every column of its digest";
    return NULL;
}

/* A sum that was rounded or bounded otherwise cannot be compared. A record with no layout does not say. */
static bool has_same_rule(const ColumnMapping *mapping, const json_t *column)
{
    g_autofree char *rule = rule_hash(&mapping->rule);
    return json_object_get(column, "rule") == NULL || strcmp(rule, text_or_empty(column, "rule")) == 0;
}

static void add_columns(Plan *plan, const json_t *columns)
{
    const bool may_sum = plan->request.level > LEVEL_L1 && plan->request.record.result->sampled >= 1;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        const ColumnMapping *mapping = mapping_for(plan, column);
        const bool summed =
            may_sum && mapping != NULL && is_summed(plan, mapping->name) && has_same_rule(mapping, column);
        if (!summed && plan->no_digest_reason != NULL)
            continue;
        const size_t position = plan->columns->len;
        if (summed)
            g_array_append_val(plan->sums, position);
        plan_add_column(plan, mapping, part_of(column));
        g_ptr_array_add(plan->recorded_inputs, column_from_json(column, "native"));
    }
}

static void follow_hash(Plan *plan, const json_t *layout)
{
    const int32_t hash = bound_at(layout, "hash");
    if (hash <= HASH_AUTO || hash >= HASH_KINDS)
        return;
    g_autofree char *id = row_hash_id(plan, (HashKind)hash);
    if (strcmp(id, text_or_empty(layout, "row_hash")) == 0)
        plan->recorded_hash = (HashKind)hash;
    else
        plan->no_digest_reason = "the target's checksums would no longer be computed as they were for its record";
}

static bool was_read_otherwise(const Plan *plan, const json_t *layout)
{
    const int32_t revision = MAX(bound_at(layout, "revision"), FIRST_CANONICAL_REVISION);
    for (size_t i = 0; i < plan->columns->len; i++)
        if (revision_affects_target(revision, &plan_column(plan, i)->comparison))
            return true;
    return false;
}

bool plan_follow_record(Plan *plan, GError **error)
{
    const char *text = plan->request.record.digest_layout;
    g_autoptr(json_t) layout = text != NULL ? json_loads(text, 0, NULL) : NULL;
    g_autoptr(json_t) columns =
        layout != NULL ? json_incref(json_object_get(layout, "columns")) : columns_of_sums(plan);
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (part_of(json_array_get(columns, i)) != PART_LENGTH) /* it follows the head of the same column */
            g_ptr_array_add(plan->recorded_columns, column_from_json(json_array_get(columns, i), "declared"));
    if (!plan_map_columns(plan, plan->recorded_columns, error))
        return false;

    plan->no_digest_reason = why_no_digest(plan, layout);
    add_columns(plan, columns);
    for (Role role = ROLE_HASHED; role < ROLES; role++)
        plan->role_end[role] = plan->columns->len;
    if (plan->no_digest_reason == NULL)
        plan->role_end[ROLE_KEY] =
            MIN((size_t)json_integer_value(json_object_get(layout, "key_columns")), plan->columns->len);
    if (!plan_bind_inputs(plan, error))
        return false;
    if (plan->no_digest_reason != NULL || plan->problems->len > 0)
        return true;
    follow_hash(plan, layout);
    plan->record_read_otherwise = plan->recorded_hash == HASH_AUTO && was_read_otherwise(plan, layout);
    return true;
}
