/* Each column has one bound (=) or two (>= and <). The condition compares them as a dictionary compares letters. */
#include "checks/plan/earlier_partitions.h"

#include "checks/plan/bounds.h"
#include "checks/plan/partition_survey.h"
#include "checks/values/bytes.h"

enum { HOURS_TRIED = 48, DAYS_TRIED = 400 };

static const Bound *bound_at(const Relation *relation, guint position)
{
    return &g_array_index(relation->bounds, Bound, position);
}

static int compare_values(const Value *a, const Value *b)
{
    if (a->kind == VALUE_TEXT)
        return bytes_compare(a->data, a->length, b->data, b->length);
    return a->kind == VALUE_NUMBER ? (a->units > b->units) - (a->units < b->units)
                                   : moment_compare(a->moment, b->moment);
}

/* The relation has the bounds of two partitions, one after the other. */
static bool is_first_after_second(const Relation *relation)
{
    const guint half = relation->bounds->len / 2;
    for (guint i = 0; i < half; i++) {
        const int order = compare_values(&bound_at(relation, i)->value, &bound_at(relation, half + i)->value);
        if (order != 0)
            return order > 0;
    }
    return false;
}

static bool check_order(Relation *relation, const GArray *columns, Partition partition, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    for (int step = 0; step < HOURS_TRIED + DAYS_TRIED; step++) {
        Partition earlier = partition_add(partition, -1);
        if (step >= HOURS_TRIED)
            earlier.wall = partition.wall - SECONDS_PER_DAY;
        if (!bounds_add(relation, columns, earlier, utc, error) ||
            !bounds_add(relation, columns, partition, utc, error))
            return false;
        const bool falls = is_first_after_second(relation);
        g_array_set_size(relation->bounds, 0);
        if (falls)
            return FAIL(error, ERROR_USAGE,
                        "the partitions of %s do not sort by time, so the earlier ones cannot be selected; its "
                        "format, and its columns, must begin with the year",
                        relation->label);
        partition = earlier;
    }
    return true;
}

static void append_comparison(Sql *sql, const Bound *bound, const char *sign)
{
    g_string_append_printf(sql->text, "%s %s ", bound->expression, sign);
    sql_append_value(sql, &bound->column->type, &bound->value);
}

/* Not after the column's value, and either before it or not after those of the next columns. */
static void append_up_to(Sql *sql, const Relation *relation, guint position)
{
    const Bound *first = bound_at(relation, position);
    const bool is_range = *first->sign != '=';
    const guint next = position + (is_range ? 2 : 1);
    append_comparison(sql, bound_at(relation, next - 1), is_range ? "<" : "<=");
    if (next == relation->bounds->len)
        return;
    sql_append(sql, " AND (");
    append_comparison(sql, first, "<");
    sql_append(sql, " OR ");
    append_up_to(sql, relation, next);
    sql_append(sql, ")");
}

bool relation_select_up_to(Relation *relation, const GArray *columns, Partition partition, GTimeZone *business_zone,
                           GError **error)
{
    g_autoptr(GArray) surveyed = partition_survey(relation, columns, partition.grain, error);
    if (surveyed == NULL || !check_order(relation, surveyed, partition, error))
        return false;
    if (!bounds_add(relation, surveyed, partition, business_zone, error))
        return false;
    g_autoptr(Sql) where = sql_new_literal(relation->dialect);
    if (relation->where != NULL)
        g_string_append_printf(where->text, "%s AND ", relation->where);
    append_up_to(where, relation, 0);
    g_array_set_size(relation->bounds, 0);
    g_free(relation->where);
    relation->where = g_strdup(where->text->str);
    return true;
}
