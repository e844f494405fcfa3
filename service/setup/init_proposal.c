#include "service/setup/init_proposal.h"

#include "checks/model/placeholders.h"
#include "service/setup/sampling/inference.h"
#include "service/setup/sampling/target_partitions.h"

enum {
    MIN_ROWS_FOR_L3 = 3,
    MAX_NIGHTLY_ROWS = 10000000, /* that are read in full each night, of a table with no money */
};

static bool open_sides(Proposal *proposal, DbPool *const *pools, GTimeZone *timezone, GError **error)
{
    TableSpec *spec = &proposal->spec;
    *spec = table_spec_default();
    spec->id = spec->name = proposal->qualified_name;
    spec->timezone = timezone;
    spec->sources = g_ptr_array_new();
    for (guint i = 0; i < proposal->sources->len; i++)
        g_ptr_array_add(spec->sources, pools[g_array_index(proposal->sources, guint, i)]);
    spec->target = pools[proposal->target_connection];
    const PairHint *hint = proposal->hint ? proposal->hint : &(PairHint){0};
    spec->side[SOURCE] = (SideSpec){.table = proposal->source_table, .query = hint->query, .where = hint->where};
    spec->side[TARGET] = (SideSpec){.table = proposal->target, .where = hint->target_where};
    for (Side side = SOURCE; side < SIDES; side++) {
        proposal->sides[side] = sampled_side_open(spec, side, partition_last_ended(GRAIN_DAY, timezone), error);
        if (!proposal->sides[side])
            return false;
        proposal->tables[side] = proposal->sides[side]->table;
    }
    return true;
}

static void propose_sums(Proposal *proposal)
{
    const Findings *findings = proposal->findings;
    for (guint i = 0; i < findings->columns->len; i++) {
        const ColumnFinding *column = findings_column(findings, i);
        const DbColumn *source = column->source;
        if (column->copy && !column->ignored && !column->masked && !column->rule.tolerance &&
            type_is_number(&source->type) && source->type.kind != TYPE_BOOLEAN && column_name_is_printable(source) &&
            (column_is_named(source, NAMED_AMOUNT) || column_is_named(column->copy, NAMED_AMOUNT)) &&
            !g_ptr_array_find(findings->key, source->name, NULL))
            g_ptr_array_add(proposal->sums, source->name);
    }
}

/* NULL if comparing every column is both tested and affordable. */
static const char *why_not_l3(const Proposal *proposal)
{
    const Findings *findings = proposal->findings;
    const DbTable *source = proposal->tables[SOURCE];
    bool is_denied = source->hides_columns;
    for (guint i = 0; i < findings->columns->len; i++) {
        const ColumnFinding *column = findings_column(findings, i);
        is_denied = is_denied || (column->copy && (column->source->denied || column->copy->denied));
    }
    if (is_denied)
        return "some columns may not be read";
    if (findings->paired_rows < MIN_ROWS_FOR_L3)
        return "too few rows were sampled";
    const bool reads_all = findings->partition[SOURCE]->len == 0 && !placeholders_name_a_date(findings->source_where);
    return reads_all && source->estimated_rows > MAX_NIGHTLY_ROWS / proposal->sides[SOURCE]->relations->len
               ? "it is large"
               : NULL;
}

static void propose_level(Proposal *proposal)
{
    const char *obstacle = why_not_l3(proposal);
    const bool has_key = proposal->findings->key->len > 0;
    proposal->level = proposal->sums->len > 0 || !obstacle ? LEVEL_L3 : has_key ? LEVEL_L2 : LEVEL_L1;
    if (proposal->sums->len > 0)
        proposal->reason = g_strdup_printf("holds money (%s)", (const char *)proposal->sums->pdata[0]);
    else if (obstacle)
        proposal->reason = g_strdup_printf("has %s key and no money, and %s", has_key ? "a" : "no", obstacle);
}

void init_propose(Proposal *proposal, DbPool *const *pools, GTimeZone *timezone)
{
    g_autoptr(GError) error = NULL;
    if (!open_sides(proposal, pools, timezone, &error)) {
        proposal->problem = g_strdup(error->message);
        return;
    }
    const PairHint *hint = proposal->hint ? proposal->hint : &(PairHint){0};
    const SyncHints hints = {.is_from_a_job = proposal->hint != NULL,
                             .columns = hint->columns,
                             .where = hint->where,
                             .filter = hint->filter,
                             .cut_column = hint->cut_column,
                             .partition_column = hint->partition_column,
                             .partition_format = hint->partition_format};
    proposal->findings = infer_settings(proposal->sides, &hints);
    propose_sums(proposal);
    propose_level(proposal);
}
