#include "checks/pushdown/queries.h"

#include "checks/plan/sql_text_form.h"

static bool has_unique_key(const Plan *plan, Side side)
{
    const GPtrArray *indexes = plan_relation(plan, side, 0)->table->indexes;
    for (guint i = 0; i < indexes->len && plan->relations[side]->len == 1; i++) {
        const DbIndex *index = indexes->pdata[i];
        guint covered = 0;
        for (size_t k = 0; k < plan->role_end[ROLE_KEY]; k++) {
            const Input *input = relation_input(plan_relation(plan, side, 0), k);
            covered += !input->derived && !plan_column(plan, k)->comparison.rounds &&
                       g_ptr_array_find_with_equal_func(index->columns, input->column->name, g_str_equal, NULL);
        }
        if (index->unique && covered == index->columns->len)
            return true;
    }
    return false;
}

static void add_figure(Recipe *recipe, FigureKind kind, Side side, size_t position, size_t column)
{
    const Figure figure = {kind, side, position, column};
    g_array_append_val(recipe->figures, figure);
}

/* A rule that rounds changes nothing in a column that has no more places than it keeps. */
static bool sums_exactly(const PlanColumn *column, Side side)
{
    const DbType *type = column->comparison.types[side];
    const CompareOptions *options = &column->comparison.options;
    const int32_t places = type->kind == TYPE_INTEGER ? 0 : type->scale;
    return (type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL) && options->digits == UNBOUNDED &&
           (options->scale == UNBOUNDED || (places != UNBOUNDED && places <= options->scale)) &&
           column->pairing->rule.min == NULL && column->pairing->rule.max == NULL;
}

/* The first summed or grouping column that this side cannot total exactly, or NULL. */
static const char *inexact_on(const Plan *plan, Side side)
{
    for (guint i = 0; i < plan->sums->len; i++)
        if (!sums_exactly(plan_column(plan, g_array_index(plan->sums, size_t, i)), side))
            return plan_column(plan, g_array_index(plan->sums, size_t, i))->name;
    for (guint i = 0; i < plan->groups->len; i++) {
        const PlanColumn *column = plan_column(plan, g_array_index(plan->groups, size_t, i));
        if (column->comparison.kind == COMPARE_BINARY || column->comparison.kind >= COMPARE_JSON)
            return column->name;
    }
    return NULL;
}

/* The target is asked where it can answer, since the source is in production. */
char *recipe_complete(Recipe *recipe)
{
    const Plan *plan = recipe->plan;
    if (tally_wants_quantiles(plan))
        return g_strdup("quantiles need every value");
    const char *obstacle = NULL;
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < plan->relations[side]->len; i++) {
            g_autofree char *text =
                spelling_row(plan, plan_relation(plan, side, i), plan->role_end[ROLE_MEASURED], &obstacle);
            if (text == NULL)
                return g_strdup_printf("column %s has no form that both servers can safely hash", obstacle);
        }
    }
    recipe->group_side = inexact_on(plan, TARGET) == NULL ? TARGET : SOURCE;
    if ((obstacle = inexact_on(plan, recipe->group_side)) != NULL)
        return g_strdup_printf("neither server can total exactly by %s", obstacle);
    for (guint i = 0; i < plan->sums->len; i++)
        for (FigureKind kind = FIGURE_SUM; kind <= FIGURE_SUMMED_ROWS; kind++)
            add_figure(recipe, kind, recipe->group_side, i, g_array_index(plan->sums, size_t, i));

    recipe->keys_are_unique = has_unique_key(plan, SOURCE) || has_unique_key(plan, TARGET);
    if (plan_has_key(plan))
        add_figure(recipe, FIGURE_NULL_KEYS, TARGET, 0, 0);
    if (plan_has_key(plan) && !recipe->keys_are_unique && recipe->hash != HASH_CRC32)
        add_figure(recipe, FIGURE_DISTINCT_KEYS, TARGET, 0, 0);
    for (Peak peak = 0; peak < PEAKS; peak++) {
        const ssize_t column = tally_peak_column(plan, peak);
        const Comparison *comparison = column != NO_COLUMN ? &plan_column(plan, (size_t)column)->comparison : NULL;
        if (comparison != NULL)
            add_figure(recipe, FIGURE_PEAK,
                       comparison->types[TARGET]->kind == TYPE_TEXT && comparison->kind != COMPARE_TEXT ? SOURCE
                                                                                                        : TARGET,
                       peak, (size_t)column);
    }
    return NULL;
}

char *recipe_bucket(const Recipe *recipe, const Relation *relation)
{
    return spelling_key_residue(recipe->plan, relation, recipe->hash, recipe->buckets);
}

static char *hash_of(const Recipe *recipe, const Relation *relation, size_t width)
{
    const char *obstacle = NULL;
    g_autofree char *text = spelling_row(recipe->plan, relation, width, &obstacle);
    return sql_fill(relation->dialect->checksums->hash[recipe->hash], text);
}

static char *figure_operand(const Recipe *recipe, const Relation *relation, const Figure *figure)
{
    if (figure->kind > FIGURE_DISTINCT_KEYS)
        return g_strdup(relation_input(relation, figure->column)->expression);
    g_autofree char *is_null = spelling_null_key(recipe->plan, relation);
    if (figure->kind == FIGURE_NULL_KEYS)
        return sql_fill("CASE WHEN $ THEN 1 ELSE 0 END", is_null);
    /* DISTINCT on the columns themselves would follow the collation. */
    const size_t width = recipe->plan->role_end[ROLE_KEY];
    g_autofree char *key = width == 1 && spelling_key_is_arithmetic(recipe->plan)
                               ? g_strdup(relation_input(relation, 0)->expression)
                               : hash_of(recipe, relation, width);
    return g_strdup_printf("CASE WHEN %s THEN NULL ELSE %s END", is_null, key);
}

static char *sum_of(const Relation *relation, const char *operand)
{
    g_autofree char *wide = sql_fill(relation->dialect->checksums->wide, operand);
    return sql_fill("SUM($)", wide);
}

static char *figure_aggregate(const Relation *relation, const Figure *figure, const char *operand)
{
    static const char *const patterns[] = {[FIGURE_NULL_KEYS] = "SUM($)",
                                           [FIGURE_DISTINCT_KEYS] = "COUNT(DISTINCT $)",
                                           [FIGURE_PEAK] = "MAX($)",
                                           [FIGURE_SUMMED_ROWS] = "COUNT($)"};
    g_autofree char *aggregate =
        figure->kind == FIGURE_SUM ? sum_of(relation, operand) : sql_fill(patterns[figure->kind], operand);
    return figure->kind == FIGURE_PEAK
               ? relation_read_expression(relation, &relation_input(relation, figure->column)->column->type, aggregate)
               : g_steal_pointer(&aggregate);
}

static Sql *group_by(const Relation *relation, const char *outer, const char *inner, const Sql *conditions,
                     const char *groups)
{
    g_autoptr(Sql) rows = relation_select(relation, inner, conditions);
    Sql *sql = sql_new(relation->dialect);
    g_string_printf(sql->text, "SELECT %s FROM (", outer);
    sql_append_sql(sql, rows);
    g_string_append_printf(sql->text, ") r GROUP BY %s", groups);
    return sql;
}

/* A row that a server could not hash counts as another number on each side, so that its bucket is not cleared. */
Sql *recipe_bucket_query(const Recipe *recipe, Side side, const Relation *relation, size_t *width)
{
    g_autofree char *bucket = recipe_bucket(recipe, relation);
    g_autofree char *hash = hash_of(recipe, relation, recipe->plan->role_end[ROLE_MEASURED]);
    g_autofree char *checksum = sum_of(relation, "h");
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GString) outer = g_string_new(NULL);
    g_string_printf(inner, "%s AS b, COALESCE(%s, %d) AS h", bucket, hash, side == SOURCE ? 1 : 2);
    g_string_printf(outer, "b, COUNT(*), %s", checksum);
    *width = FIXED_CELLS;
    for (guint i = 0; i < recipe->figures->len; i++) {
        const Figure *figure = &g_array_index(recipe->figures, Figure, i);
        if (figure->side != side)
            continue;
        g_autofree char *name = g_strdup_printf("f%zu", (*width)++);
        g_autofree char *operand = figure_operand(recipe, relation, figure);
        g_autofree char *aggregate = figure_aggregate(relation, figure, name);
        g_string_append_printf(inner, ", %s AS %s", operand, name);
        g_string_append_printf(outer, ", %s", aggregate);
    }
    g_autoptr(Sql) conditions = relation_conditions(relation);
    return group_by(relation, outer->str, inner->str, conditions, "b");
}

/* The hash keeps apart groups that the collation would merge. */
Sql *recipe_group_query(const Recipe *recipe, const Relation *relation, const Sql *conditions, size_t *width)
{
    const Plan *plan = recipe->plan;
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GString) outer = g_string_new(NULL);
    g_autoptr(GString) groups = g_string_new(NULL);
    for (guint i = 0; i < plan->groups->len; i++) {
        const size_t column = g_array_index(plan->groups, size_t, i);
        const Input *input = relation_input(relation, column);
        g_autofree char *text = spelling_field(plan, relation, column);
        g_autofree char *hash = sql_fill(relation->dialect->checksums->hash[recipe->hash], text);
        g_autofree char *name = g_strdup_printf("g%u", i);
        g_autofree char *read = relation_read_expression(relation, &input->column->type, name);
        g_string_append_printf(inner, "%s%s AS g%u, %s AS h%u", i > 0 ? ", " : "", input->expression, i, hash, i);
        g_string_append_printf(outer, "%s, ", read);
        g_string_append_printf(groups, "%sg%u, h%u", i > 0 ? ", " : "", i, i);
    }
    g_string_append(outer, "COUNT(*)");
    for (guint i = 0; i < plan->sums->len; i++) {
        g_autofree char *name = g_strdup_printf("s%u", i);
        g_autofree char *sum = sum_of(relation, name);
        g_string_append_printf(inner, ", %s AS %s",
                               relation_input(relation, g_array_index(plan->sums, size_t, i))->expression, name);
        g_string_append_printf(outer, ", %s, COUNT(%s)", sum, name);
    }
    *width = plan->groups->len + 1 + 2 * (size_t)plan->sums->len;
    return group_by(relation, outer->str, inner->str, conditions, groups->str);
}
