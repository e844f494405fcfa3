#include "service/setup/sampling/findings.h"

Findings *findings_new(const DbTable *source)
{
    Findings *findings = g_new(Findings, 1);
    *findings = (Findings){.columns = g_array_new(false, false, sizeof(ColumnFinding)),
                           .computed = g_array_new(false, false, sizeof(ColumnRule)),
                           .key = g_ptr_array_new(),
                           .evidence = g_ptr_array_new(),
                           .doubts = g_ptr_array_new(),
                           .texts = g_string_chunk_new(256)};
    for (Side side = SOURCE; side < SIDES; side++)
        findings->partition[side] = g_array_new(false, false, sizeof(PartitionColumn));
    for (guint i = 0; i < source->columns->len; i++) {
        const ColumnFinding column = {.source = source->columns->pdata[i], .rule = column_rule_default()};
        g_array_append_val(findings->columns, column);
    }
    return findings;
}

void findings_free(Findings *findings)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        g_array_unref(findings->partition[side]);
        g_clear_pointer(&findings->zones[side], g_time_zone_unref);
    }
    g_array_unref(findings->columns);
    g_array_unref(findings->computed);
    g_ptr_array_unref(findings->key);
    g_ptr_array_unref(findings->evidence);
    g_ptr_array_unref(findings->doubts);
    g_string_chunk_free(findings->texts);
    g_free(findings);
}

const ColumnFinding *findings_column_named(const Findings *findings, const char *name)
{
    for (guint i = 0; i < findings->columns->len; i++)
        if (g_str_equal(findings_column(findings, i)->source->name, name))
            return findings_column(findings, i);
    return NULL;
}

bool column_finding_is_plain(const ColumnFinding *column)
{
    const ColumnRule *rule = &column->rule;
    return column->copy && !column->ignored && !rule->sql[SOURCE] && rule->scale == RULE_NO_LIMIT && !rule->tolerance;
}

const char *findings_text(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(findings->texts, text);
}
