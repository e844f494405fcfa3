#include "checks/model/result_masking.h"

#include <string.h>

static void mask_value(char **value)
{
    if (!*value)
        return;
    g_free(*value);
    *value = g_strdup(MASKED);
}

static void mask_fields(GPtrArray *fields, char *const *masks)
{
    for (guint i = 0; fields && i < fields->len; i++) {
        Field *field = fields->pdata[i];
        if (spec_masks_loosely(masks, field->name))
            mask_value(&field->value);
    }
}

static void mask_differences(TableResult *result, char *const *masks)
{
    DifferenceList *masked = difference_list_new();
    DifferenceReader reader = difference_reader(result->difference_list);
    for (const Difference *row = NULL; (row = difference_reader_next(&reader));) {
        mask_fields(row->key, masks);
        for (guint i = 0; i < row->columns->len; i++) {
            ColumnDifference *column = row->columns->pdata[i];
            if (spec_masks_loosely(masks, column->name))
                for (Side side = SOURCE; side < SIDES; side++)
                    mask_value(&column->value[side]);
        }
        difference_list_add(masked, row);
    }
    difference_reader_clear(&reader);
    difference_list_unref(result->difference_list);
    result->difference_list = masked;
}

bool metric_name_is_masked(const char *name, char *const *masks)
{
    const bool has_column_next =
        g_str_has_prefix(name, "sum:") || g_str_has_prefix(name, "latest:") || g_str_has_prefix(name, "graded_gap:");
    const char *column = g_str_has_prefix(name, "quantile:") ? strchr(name + strlen("quantile:"), ':')
                         : has_column_next                   ? strchr(name, ':')
                                                             : NULL;
    return column && spec_masks_loosely(masks, column + 1);
}

static bool has_masked_key(const TableResult *result, char *const *masks)
{
    for (guint i = 0; i < result->key_columns->len; i++)
        if (spec_masks_loosely(masks, result->key_columns->pdata[i]))
            return true;
    return false;
}

static void mask_metrics(TableResult *result, char *const *masks)
{
    for (guint i = 0; i < result->metrics->len; i++) {
        Metric *metric = result->metrics->pdata[i];
        mask_fields(metric->group, masks);
        if (g_str_equal(metric->name, "max_key") ? has_masked_key(result, masks)
                                                 : metric_name_is_masked(metric->name, masks))
            for (Side side = SOURCE; side < SIDES; side++)
                mask_value(&metric->value[side]);
    }
}

void result_mask(TableResult *result, char *const *masks)
{
    if (!masks || !*masks)
        return;
    mask_differences(result, masks);
    mask_metrics(result, masks);
    for (guint i = 0; i < result->rules->len; i++) {
        const GPtrArray *keys = ((const RuleResult *)result->rules->pdata[i])->keys;
        for (guint k = 0; k < keys->len; k++)
            mask_fields(keys->pdata[k], masks);
    }
}
