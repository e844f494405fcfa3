#include "service/setup/sampling/table_sample.h"

#include "checks/plan/column_lookup.h"
#include "common/names.h"

gint sample_position(const TableSample *sample, Side side, const char *name)
{
    const DbTable *table = sample->sides[side]->table;
    const DbColumn *column = name ? table_paired_column(table, name) : NULL;
    guint position = 0;
    return column && g_ptr_array_find(table->columns, column, &position) ? (gint)position : NO_COPY;
}

gint sample_origin(const TableSample *sample, guint target)
{
    for (guint i = 0; i < sample_width(sample, SOURCE); i++)
        if (sample->copies[i] == (gint)target)
            return (gint)i;
    return NO_COPY;
}

bool sample_is_partition_column(const TableSample *sample, guint target)
{
    return sample->partition && g_str_equal(g_array_index(sample->partition, PartitionColumn, 0).column,
                                            sample_column(sample, TARGET, target)->name);
}

bool sample_is_key_column(const TableSample *sample, guint source)
{
    for (guint i = 0; i < sample->key.count; i++)
        if (sample->key.columns[SOURCE][i] == source)
            return true;
    return false;
}

const HintedColumn *sample_hint(const TableSample *sample, guint source)
{
    const GArray *columns = sample->hints->columns;
    for (guint i = 0; columns && i < columns->len; i++) {
        const HintedColumn *hint = &g_array_index(columns, HintedColumn, i);
        if (name_equal_any_case(hint->source, sample_column(sample, SOURCE, source)->name))
            return hint;
    }
    return NULL;
}

bool sample_job_omits(const TableSample *sample, guint source)
{
    return sample->hints->columns && !sample_hint(sample, source);
}

int32_t sample_check_offset(const TableSample *sample)
{
    const SampledSide *source = sample->sides[SOURCE];
    const Relation *relation = sampled_relation(source);
    return relation->is_query || sample->findings->source_where
               ? relation_offset_for_own_sql(relation, source->zone,
                                             partition_start(sample->day, sample->business_zone))
               : 0;
}

GPtrArray *sample_paired_rows(const TableSample *sample, Side side)
{
    GPtrArray *rows = sampled_side_new_rows(sample->sides[side]);
    for (guint i = 0; i < sample->pairs->len; i++)
        g_ptr_array_add(rows, (gpointer)sampled_pair(sample->pairs, i)->rows[side]);
    return rows;
}
