#include "checks/plan/schema.h"

#include "common/names.h"

#include <float.h>
#include <math.h>

enum { UUID_TEXT_LENGTH = 36, UUID_BYTES = 16 };

static bool bound_holds(int64_t target, int64_t source)
{
    return target == UNBOUNDED || (source != UNBOUNDED && source <= target);
}

/* Digits before the point: with `most`, as many as a value can have; otherwise as many as always fit. */
static int64_t whole_digits(const DbType *type, bool most)
{
    if (type->kind == TYPE_BOOLEAN)
        return most;
    if (type->kind == TYPE_INTEGER && type->length != UNBOUNDED)
        return (int64_t)((double)(type->length - !type->is_unsigned) * log10(2)) + most;
    return type->precision == UNBOUNDED ? UNBOUNDED : type->precision - MAX(type->scale, 0);
}

static bool number_holds(const DbType *target, const DbType *source)
{
    const int64_t places = source->kind == TYPE_DECIMAL ? source->scale : 0;
    if (type_is_float(source))
        return target->kind == TYPE_FLOAT64 || target->kind == source->kind ||
               (target->kind == TYPE_DECIMAL && target->precision == UNBOUNDED);
    if (type_is_float(target))
        return whole_digits(source, true) != UNBOUNDED &&
               whole_digits(source, true) + MAX(places, 0) <= (target->kind == TYPE_FLOAT32 ? FLT_DIG : DBL_DIG);
    if (source->kind == TYPE_BOOLEAN || (source->is_unsigned && source->length == 1))
        return true;
    if (target->is_unsigned && !source->is_unsigned)
        return false;
    if (source->kind == TYPE_INTEGER && target->kind == TYPE_INTEGER)
        return bound_holds(target->length, source->length + (source->is_unsigned && !target->is_unsigned));
    return bound_holds(whole_digits(target, false), whole_digits(source, true)) &&
           bound_holds(target->kind == TYPE_DECIMAL ? target->scale : 0, places);
}

/*
 * Whether every value of the source's type survives in the target's. A pair of types that says nothing about what fits,
 * such as text against a number, counts as holding.
 */
static bool type_holds(const DbType *target, const DbType *source)
{
    if (target->dynamic || source->dynamic)
        return true;
    if (type_is_number(source) && type_is_number(target))
        return number_holds(target, source);
    if (target->kind == TYPE_DATE)
        return source->kind == TYPE_DATE || !type_is_moment(source);
    if (type_is_moment(target) || target->kind == TYPE_TIME)
        return source->kind == TYPE_DATE || source->scale == UNBOUNDED || bound_holds(target->scale, source->scale);
    if (target->kind != TYPE_TEXT && target->kind != TYPE_BINARY)
        return true;
    if (source->kind == TYPE_UUID)
        return bound_holds(target->length, target->kind == TYPE_TEXT ? UUID_TEXT_LENGTH : UUID_BYTES);
    return source->kind != target->kind || source->is_enum || bound_holds(target->length, source->length);
}

static bool same_kind(const DbType *a, const DbType *b)
{
    if (a->kind != b->kind ||
        (!a->dynamic && !b->dynamic && (a->is_unsigned != b->is_unsigned || a->padded != b->padded)))
        return false;
    if (a->kind == TYPE_OTHER || (a->is_enum && b->is_enum && strchr(a->name, '(') && strchr(b->name, '(')))
        return g_ascii_strcasecmp(a->name, b->name) == 0;
    if (!type_is_nested(a))
        return a->is_enum == b->is_enum;
    for (guint i = 0; i < MIN(a->members->len, b->members->len); i++)
        if (!same_kind(&((const DbColumn *)a->members->pdata[i])->type,
                       &((const DbColumn *)b->members->pdata[i])->type))
            return false;
    return a->members->len == b->members->len;
}

/* Where an engine enforces no bounds, those that were declared still say what was meant. */
static bool same_bounds(const DbType *a, const DbType *b)
{
    if (!a->dynamic && !b->dynamic)
        return a->length == b->length && a->scale == b->scale &&
               (a->kind != TYPE_DECIMAL || a->precision == b->precision);
    int64_t first[SIDES];
    int32_t second[SIDES];
    type_name_bounds(a->name, &first[SOURCE], &second[SOURCE]);
    type_name_bounds(b->name, &first[TARGET], &second[TARGET]);
    return a->kind == TYPE_INTEGER ||
           (first[SOURCE] == first[TARGET] && MAX(second[SOURCE], 0) == MAX(second[TARGET], 0));
}

static void report(const Plan *plan, TableResult *result, const char *aspect, const char *column, const char *source,
                   const char *target, const char *format, ...) G_GNUC_PRINTF(7, 8);

static void report(const Plan *plan, TableResult *result, const char *aspect, const char *column, const char *source,
                   const char *target, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const bool lost = strcmp(aspect, "column") == 0 && target == NULL;
    result_add_schema(result, aspect, column, source, target, message)->differs = lost || plan->spec->exact_schema;
}

/* One text for defaults that mean the same: 'a'::text and ('a'), 0.50 and '0.5', now() and CURRENT_TIMESTAMP(3). */
static char *default_meaning(const DbColumn *column)
{
    if (column->identity || column->default_sql == NULL)
        return g_strdup(column->identity ? "numbered by the database" : "none");
    g_autoptr(GRegex) wrapping =
        g_regex_new("^\\(*(?:b(?='))?('(?:[^']|'')*'|.*?)(?:::[\\w\\s\".]+(?:\\([\\d,]*\\))?(?:\\[\\])?)*\\)*$",
                    G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *bare = g_regex_replace(wrapping, column->default_sql, -1, 0, "\\1", 0, NULL);
    if (g_regex_match_simple(
            "^(now|current_timestamp|localtimestamp|transaction_timestamp|getdate|sysdate|systimestamp)"
            "(\\(\\d*)?$",
            bare, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return g_strdup("the current time");
    const bool quoted = *bare == '\'' && strlen(bare) > 1;
    const Value value = value_text(bare + quoted, strlen(bare) - 2 * (size_t)quoted);
    if (!quoted && g_ascii_strcasecmp(bare, "null") == 0)
        return g_strdup("none");

    const CompareOptions options = {.strict = true, .same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    const DbType number = {.kind = TYPE_BOOLEAN, .digits = UNBOUNDED};
    const Comparison comparison = comparison_choose(&number, &number, &options);
    g_autoptr(Codec) codec = codec_new(&comparison, SOURCE, &number, NULL);
    CanonicalValue canonical;
    if (!type_is_number(&column->type) || !codec_read(codec, &value, &canonical, NULL) ||
        canonical.kind != CANONICAL_NUMBER)
        return quoted ? g_strdup(bare) : g_ascii_strdown(bare, -1);
    GString *text = g_string_new(NULL);
    number_append(text, &canonical.number);
    return g_string_free(text, FALSE);
}

static bool allows_null(const DbTable *table, const DbColumn *column)
{
    for (guint i = 0; i < table->indexes->len; i++) {
        const DbIndex *index = table->indexes->pdata[i];
        if (index->primary && g_ptr_array_find_with_equal_func(index->columns, column->name, g_str_equal, NULL))
            return false;
    }
    return column->nullable;
}

static void compare_constraints(const Plan *plan, const ColumnMapping *mapping, TableResult *result)
{
    const char *nulls[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        nulls[side] = allows_null(plan_relation(plan, side, 0)->table, mapping->stored[side]) ? "NULL" : "NOT NULL";
    if (strcmp(nulls[SOURCE], nulls[TARGET]) != 0)
        report(plan, result, "nullability", mapping->name, nulls[SOURCE], nulls[TARGET],
               "%s is %s at the source, and %s at the target", mapping->name, nulls[SOURCE], nulls[TARGET]);
    if (mapping->stored[SOURCE]->identity == mapping->stored[TARGET]->identity &&
        g_strcmp0(mapping->stored[SOURCE]->default_sql, mapping->stored[TARGET]->default_sql) == 0)
        return;
    g_autofree char *source = default_meaning(mapping->stored[SOURCE]);
    g_autofree char *target = default_meaning(mapping->stored[TARGET]);
    if (strcmp(source, target) != 0)
        report(plan, result, "default", mapping->name, source, target,
               "the default of %s is %s at the source, and %s at the target", mapping->name, source, target);
}

/* One name may stand for two types. Then this adds the zone or the bound that sets the type apart from the other. */
static char *spell_out(const DbType *type, const DbType *other)
{
    if (g_ascii_strcasecmp(type->name, other->name) != 0)
        return g_strdup(type->name);
    if (type->kind != other->kind && type_is_moment(type) && type_is_moment(other) && type->kind != TYPE_DATE)
        return g_strdup_printf(type->kind == TYPE_INSTANT ? "%s with time zone" : "%s without time zone", type->name);
    const bool has_length = type->kind == TYPE_TEXT || type->kind == TYPE_BINARY;
    const int64_t bound = has_length ? type->length : type->scale;
    if (type->kind != other->kind || strchr(type->name, '(') != NULL || bound == UNBOUNDED ||
        bound == (has_length ? other->length : other->scale))
        return g_strdup(type->name);
    return g_strdup_printf("%s(%" G_GINT64_FORMAT ")", type->name, bound);
}

static void compare_types(const Plan *plan, const ColumnMapping *mapping, TableResult *result)
{
    const DbType *source = &mapping->stored[SOURCE]->type;
    const DbType *target = &mapping->stored[TARGET]->type;
    const bool allowed = mapping->rule.scale != UNBOUNDED || mapping->rule.digits != UNBOUNDED;
    const bool narrow = !allowed && !type_holds(target, source);
    if (!narrow && same_kind(source, target) && same_bounds(source, target))
        return;
    g_autofree char *own = spell_out(source, target);
    g_autofree char *copied = spell_out(target, source);
    const char *aspect = same_kind(source, target) && source->kind != TYPE_INTEGER ? "length" : "type";
    if (narrow)
        report(plan, result, "narrow", mapping->name, source->name, target->name,
               "%s is %s at the source, and the target's %s cannot hold all such values", mapping->name, own, copied);
    else if (g_ascii_strcasecmp(own, copied) != 0)
        report(plan, result, aspect, mapping->name, source->name, target->name,
               "%s is %s at the source, and %s at the target", mapping->name, own, copied);
    else
        report(plan, result, aspect, mapping->name, source->name, target->name,
               "%s is %s on both sides, but they define that type differently", mapping->name, own);
}

static const ColumnMapping *mapping_of(const Plan *plan, Side side, const char *name)
{
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->stored[side] != NULL && strcmp(mapping->stored[side]->name, name) == 0)
            return mapping;
    }
    return NULL;
}

/* Such as "unique key (a, b)", by the source's names. */
static GPtrArray *index_definitions(const Plan *plan, Side side)
{
    const GPtrArray *indexes = plan_relation(plan, side, 0)->table->indexes;
    GPtrArray *definitions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < indexes->len; i++) {
        const DbIndex *index = indexes->pdata[i];
        GString *text = g_string_new(index->primary ? "primary key (" : index->unique ? "unique key (" : "index (");
        for (guint k = 0; k < index->columns->len; k++) {
            const ColumnMapping *mapping = mapping_of(plan, side, index->columns->pdata[k]);
            g_string_append_printf(text, "%s%s", k > 0 ? ", " : "",
                                   mapping != NULL ? mapping->name : (const char *)index->columns->pdata[k]);
        }
        g_ptr_array_add(definitions, g_string_free(g_string_append_c(text, ')'), FALSE));
    }
    return definitions;
}

static void compare_indexes(const Plan *plan, TableResult *result)
{
    g_autoptr(GPtrArray) source = index_definitions(plan, SOURCE);
    g_autoptr(GPtrArray) target = index_definitions(plan, TARGET);
    GPtrArray *const definitions[SIDES] = {source, target};
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < definitions[side]->len; i++) {
            const char *text = definitions[side]->pdata[i];
            const DbIndex *index = plan_relation(plan, side, 0)->table->indexes->pdata[i];
            if (!g_ptr_array_find_with_equal_func(definitions[!side], text, g_str_equal, NULL))
                report(plan, result, index->unique || index->primary ? "key" : "index", NULL,
                       side == SOURCE ? text : NULL, side == TARGET ? text : NULL, "only the %s has the %s",
                       side_name(side), text);
        }
    }
}

void schema_compare(const Plan *plan, TableResult *result)
{
    const Relation *source = plan_relation(plan, SOURCE, 0);
    const Relation *target = plan_relation(plan, TARGET, 0);
    const bool both_tables =
        !source->is_query && !target->is_query && !source->table->is_view && !target->table->is_view;
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->ignored)
            continue;
        if (!mapping_has_target(mapping))
            report(plan, result, "column", mapping->name,
                   mapping->stored[SOURCE] != NULL ? mapping->stored[SOURCE]->type.name : "an expression", NULL,
                   "the target has no column %s", mapping->name);
        if (mapping->stored[SOURCE] == NULL || mapping->stored[TARGET] == NULL || mapping->rule.sql[SOURCE] != NULL ||
            mapping->rule.sql[TARGET] != NULL)
            continue;
        compare_types(plan, mapping, result);
        if (both_tables)
            compare_constraints(plan, mapping, result);
    }
    for (guint i = 0; i < target->table->columns->len; i++) {
        const DbColumn *column = target->table->columns->pdata[i];
        if (mapping_of(plan, TARGET, column->name) == NULL && column != target->delete_flag &&
            !name_matches_any(plan->spec->ignore_columns, column->name))
            report(plan, result, "column", column->name, NULL, column->type.name, "only the target has the column %s",
                   column->name);
    }
    if (both_tables)
        compare_indexes(plan, result);
}
