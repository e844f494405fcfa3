#include "service/reports/signoff/option_scope.h"

/* What an option means for the verdict, if it was given. */
typedef struct {
    const char *option;
    const char *text;
    bool (*has_effect)(const TableSpec *spec); /* NULL: whatever its value */
} OptionEffect;

static bool picks_by_date(const TableSpec *spec)
{
    return spec_picks_by_date(spec, SOURCE) || spec_picks_by_date(spec, TARGET);
}

static bool cuts_large_columns(const TableSpec *spec)
{
    return spec->large_columns != LARGE_FULL;
}

static bool samples(const TableSpec *spec)
{
    return spec->sample < 1;
}

static bool rechecks(const TableSpec *spec)
{
    return spec->recheck > 0;
}

static const OptionEffect limits[] = {
    {.option = "date", .text = "rows outside this day or hour", .has_effect = picks_by_date},
    {.option = "source-where", .text = "the source's rows outside this filter"},
    {.option = "target-where", .text = "the target's rows outside this filter"},
    {.option = "source-query", .text = "what this query does not select at the source"},
    {.option = "target-query", .text = "what this query does not select at the target"},
    {.option = "deleted-column", .text = "the target's rows that are marked as deleted"},
    {.option = "source-allow-row-security", .text = "the source's rows that a policy hides"},
    {.option = "target-allow-row-security", .text = "the target's rows that a policy hides"},
    {.option = "sample", .text = "keys outside the sample", .has_effect = samples},
    {.option = "ignore-columns", .text = "these columns, on both sides"},
    {.option = "hash-columns", .text = "columns other than these and the key"},
    {.option = "large-columns", .text = "the whole of large values", .has_effect = cuts_large_columns},
    {0},
};

static const OptionEffect allowances[] = {
    {.option = "columns", .text = "Values that agree after these rules' rounding, tolerance or SQL"},
    {.option = "as-of", .text = "Rows that the source changed after this time"},
    {.option = "recheck", .text = "Rows that caught up within this delay", .has_effect = rechecks},
    {0},
};

static json_t *effects_values(const OptionEffect *effects, const TableSpec *spec, const Provenance *provenance)
{
    json_t *lines = json_array();
    for (const OptionEffect *effect = effects; effect->option; effect++) {
        const char *value = provenance_given_option(provenance, effect->option);
        if (value && (!effect->has_effect || effect->has_effect(spec)))
            json_array_append_new(
                lines, json_pack("{ss ss ss}", "text", effect->text, "option", effect->option, "value", value));
    }
    return lines;
}

json_t *option_scope_values(const TableSpec *spec, const Provenance *provenance)
{
    return json_pack("{so so sb sb}", "limits", effects_values(limits, spec, provenance), "allowances",
                     effects_values(allowances, spec, provenance), "strict", spec->strict, "exact_schema",
                     spec->exact_schema);
}
