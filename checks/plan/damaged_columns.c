#include "checks/plan/damaged_columns.h"

#include "checks/probe/probe.h"
#include "checks/probe/probe_wording.h"

enum { BYTES_PER_CHARACTER = 4, NO_SUCH_VALUES = -1 };

/* That long values could not be tried says nothing against a column of up to this size. */
enum { SHORT_COLUMN_BYTES = 2000 };

/* What a check would tell apart. */
typedef struct {
    bool trailing_spaces;
    bool null_from_empty;
} Distinctions;

static int64_t bound_or_any(int64_t bound, int64_t unit)
{
    return bound == UNBOUNDED ? INT64_MAX : bound * unit;
}

/* The samples are signed, so an unsigned type counts one bit more. */
static int64_t bits_of(const DbType *type)
{
    return type->length == UNBOUNDED ? INT64_MAX : type->length + type->is_unsigned;
}

/* Text in a legacy character set is read as bytes: its UTF-8, and at times its own too. */
static bool arrives_as_binary(const DbType *type)
{
    return type->kind == TYPE_BINARY || type->kind == TYPE_ANY || type->charset != NULL ||
           type->notation == NOTATION_GEOMETRY;
}

static bool arrives_as_text(const DbType *type)
{
    return (type->kind == TYPE_TEXT && type->charset == NULL) || type->kind == TYPE_JSON || type->kind == TYPE_OTHER ||
           type->kind == TYPE_ANY || type_is_nested(type);
}

/* The largest value of that kind that the column can hold, as a ProbeSample.size; or NO_SUCH_VALUES. */
static int64_t largest_value(const DbColumn *column, ProbeKind kind)
{
    const DbType *type = &column->type;
    const bool any_number = type->kind == TYPE_ANY || (type->dynamic && type_is_number(type));
    switch (kind) {
    case PROBE_LONG_TEXT:
        return arrives_as_text(type) ? bound_or_any(type->length, BYTES_PER_CHARACTER) : NO_SUCH_VALUES;
    case PROBE_NULL:
        return column->nullable ? 0 : NO_SUCH_VALUES;
    case PROBE_BINARY:
        return arrives_as_binary(type) ? 0 : NO_SUCH_VALUES;
    case PROBE_LONG_BINARY:
        return arrives_as_binary(type) ? bound_or_any(type->length, type->charset != NULL ? 2 * BYTES_PER_CHARACTER : 1)
                                       : NO_SUCH_VALUES;
    case PROBE_INTEGER:
        return type->kind == TYPE_INTEGER || any_number ? bits_of(type) : NO_SUCH_VALUES;
    case PROBE_DECIMAL:
        return type->kind == TYPE_DECIMAL ? bound_or_any(type->precision, 1) : NO_SUCH_VALUES;
    case PROBE_FLOAT64:
        return type->kind == TYPE_FLOAT64 || (any_number && type->kind != TYPE_INTEGER) ? 0 : NO_SUCH_VALUES;
    case PROBE_FLOAT32:
        return type->kind == TYPE_FLOAT32 ? 0 : NO_SUCH_VALUES;
    case PROBE_TIMESTAMP:
        return type->kind == TYPE_TIMESTAMP ? bound_or_any(type->scale, 1) : NO_SUCH_VALUES;
    case PROBE_INSTANT:
        return type->kind == TYPE_INSTANT ? bound_or_any(type->scale, 1) : NO_SUCH_VALUES;
    default:
        return arrives_as_text(type) ? 0 : NO_SUCH_VALUES;
    }
}

/* Whether the column may hold values of that kind that are not known to arrive whole, where that would matter. */
static bool is_exposed(const DbColumn *column, Distinctions distinctions, const ProbeReport *report, ProbeKind kind)
{
    const ProbeFinding *finding = &report->findings[kind];
    if (kind == PROBE_TRAILING_SPACES && !distinctions.trailing_spaces)
        return false;
    if (finding->damage == DAMAGE_NULL_OR_EMPTY && !distinctions.null_from_empty)
        return false;
    if (finding->as_float && (kind == PROBE_INTEGER || kind == PROBE_DECIMAL) && type_is_float(&column->type))
        return true;
    const bool untried_length =
        finding->status == PROBE_UNTRIED && (kind == PROBE_LONG_TEXT || kind == PROBE_LONG_BINARY);
    return largest_value(column, kind) > (untried_length ? SHORT_COLUMN_BYTES : finding->intact);
}

bool relation_damages_column(const Relation *relation, const DbColumn *column)
{
    const Distinctions all = {.trailing_spaces = true, .null_from_empty = true};
    for (ProbeKind kind = 0; kind < PROBE_KINDS; kind++)
        if (relation->probe.findings[kind].status == PROBE_DAMAGED && is_exposed(column, all, &relation->probe, kind))
            return true;
    return false;
}

/* A repair also writes the columns that are not compared. */
static size_t columns_relied_on(const Plan *plan)
{
    return plan->role_end[plan->purpose == PLAN_FOR_REPAIR ? ROLE_DETAIL : ROLE_TESTED];
}

/* Such a time need not be compared to excuse a row as in flight. Its fraction of a second hardly matters there. */
static bool misdates_rows(const Plan *plan, size_t column, const ProbeReport *report, ProbeKind kind)
{
    const ssize_t position = (ssize_t)column;
    return (position == plan->updated || position == plan->created || position == plan->event_time) &&
           (kind == PROBE_TIMESTAMP || kind == PROBE_INSTANT) && report->findings[kind].intact < 0;
}

/* Takes `text`. */
static void add_once(GPtrArray *texts, char *text)
{
    if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(texts, text);
}

/* Adds their names, and returns whether there are any. */
static bool add_exposed_columns(const Plan *plan, const Relation *relation, ProbeKind kind, GPtrArray *names)
{
    bool any = false;
    for (size_t i = 0; i < relation->inputs->len; i++) {
        if (i >= columns_relied_on(plan) && !misdates_rows(plan, i, &relation->probe, kind))
            continue;
        const PlanColumn *column = plan_column(plan, i);
        const Distinctions distinctions = {.trailing_spaces = !column->comparison.trims,
                                           .null_from_empty = !comparison_is_lenient(&column->comparison)};
        if (!is_exposed(relation_input(relation, i)->column, distinctions, &relation->probe, kind))
            continue;
        add_once(names, g_strdup(column->name));
        any = true;
    }
    return any;
}

static GPtrArray *names_list_new(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

static char *join(const GPtrArray *names)
{
    return g_strjoinv(", ", (char **)names->pdata);
}

static void report_damage(Plan *plan, const Relation *relation, ProbeKind kind)
{
    const ProbeFinding *finding = &relation->probe.findings[kind];
    g_autoptr(GPtrArray) names = names_list_new();
    if (finding->status != PROBE_DAMAGED || !add_exposed_columns(plan, relation, kind, names))
        return;
    g_autofree char *columns = join(names);
    g_autofree char *damage = probe_describe_damage(&relation->probe, kind);
    add_once(plan->problems,
             g_strdup_printf("connection '%s' damages %s, so %s cannot be compared: %s, or use ignore_columns",
                             db_pool_spec(relation->pool)->name, damage, columns, finding->remedy));
}

static void note_untried(Plan *plan, const Relation *relation)
{
    g_autoptr(GPtrArray) kind_names = names_list_new();
    g_autoptr(GPtrArray) column_names = names_list_new();
    for (ProbeKind kind = 0; kind < PROBE_KINDS; kind++) {
        if (relation->probe.findings[kind].status != PROBE_UNTRIED)
            continue;
        if (add_exposed_columns(plan, relation, kind, column_names))
            g_ptr_array_add(kind_names, g_strdup(probe_kind_name(kind)));
    }
    if (kind_names->len == 0)
        return;
    g_autofree char *kinds = join(kind_names);
    g_autofree char *columns = join(column_names);
    add_once(plan->notes, g_strdup_printf("%s: the driver is taken on trust for %s, since these could not be tried: %s",
                                          db_pool_spec(relation->pool)->name, columns, kinds));
}

bool plan_find_damaged_columns(Plan *plan, GError **error)
{
    for (Side side = SOURCE; side < SIDES && columns_relied_on(plan) > 0; side++) {
        for (guint i = 0; i < plan->relations[side]->len; i++) {
            Relation *relation = plan_relation(plan, side, i);
            if (!relation->through_odbc)
                continue;
            if (!probe_connection(relation->pool, &relation->probe, error))
                return false;
            for (ProbeKind kind = 0; kind < PROBE_KINDS; kind++)
                report_damage(plan, relation, kind);
            note_untried(plan, relation);
        }
    }
    return true;
}
