#include "service/setup/init_entry_text.h"

#include "checks/model/placeholders.h"
#include "common/config_writer.h"

static void write_text(GString *out, const char *name, const char *value)
{
    config_write_setting(out, name, value, true);
}

static const PartitionColumn *partition_column(const Findings *findings, Side side)
{
    return findings->partition[side]->len > 0 ? &g_array_index(findings->partition[side], PartitionColumn, 0) : NULL;
}

static char *offset_text(GTimeSpan offset)
{
    if (offset % G_TIME_SPAN_DAY == 0)
        return offset != 0 ? g_strdup_printf("%dd", (int)(offset / G_TIME_SPAN_DAY)) : NULL;
    return offset % G_TIME_SPAN_HOUR == 0 ? g_strdup_printf("%dh", (int)(offset / G_TIME_SPAN_HOUR))
                                          : g_strdup_printf("%dm", (int)(offset / G_TIME_SPAN_MINUTE));
}

static void write_partition_side(GString *out, Side side, const PartitionColumn *column, bool shares_format)
{
    if (!column)
        return;
    if (column->offset == 0 && (shares_format || !column->format)) {
        write_text(out, side_name(side), column->column);
        return;
    }
    g_autofree char *offset = offset_text(column->offset);
    g_string_append_printf(out, " %s = ( {", side_name(side));
    write_text(out, "column", column->column);
    write_text(out, "format", shares_format ? NULL : column->format);
    write_text(out, "offset", offset);
    g_string_append(out, " } );");
}

/* A column with no format of its own is a date or a timestamp, which takes no notice of one. */
static void write_partition(GString *out, const Findings *findings)
{
    const PartitionColumn *source = partition_column(findings, SOURCE);
    const PartitionColumn *target = partition_column(findings, TARGET);
    if (!source && !target)
        return;
    const char *format = target ? target->format : source->format;
    const bool shares_format = !source || !source->format || g_strcmp0(source->format, format) == 0;
    g_string_append(out, " partition = {");
    write_partition_side(out, SOURCE, source, shares_format);
    write_partition_side(out, TARGET, target, shares_format);
    write_text(out, "format", shares_format ? format : NULL);
    write_text(out, "grain", findings->grain == GRAIN_HOUR ? "hour" : NULL);
    g_string_append(out, " };");
}

void init_write_row_times(GString *out, const char *created, const char *updated)
{
    const bool is_off = created && !updated;
    g_string_append(out, is_off ? " /*" : "");
    write_text(out, "created_column", created);
    g_string_append(out, is_off ? " needs an updated_column */" : "");
    write_text(out, "updated_column", updated);
}

void init_write_load(GString *out, const Proposal *proposal)
{
    const Findings *findings = proposal->findings;
    write_partition(out, findings);
    init_write_row_times(out, findings->created, findings->updated);
    write_text(out, "deleted_column", findings->deleted);
}

const char *init_load_name(const Proposal *proposal)
{
    const Findings *findings = proposal->findings;
    const PartitionColumn *source = partition_column(findings, SOURCE);
    if (source)
        return g_strcmp0(source->column, findings->created) == 0   ? "by_created"
               : g_strcmp0(source->column, findings->updated) == 0 ? "by_updated"
                                                                   : "by_time";
    if (placeholders_name_a_date(findings->source_where) || placeholders_name_a_date(proposal->spec.side[SOURCE].query))
        return "by_sql";
    return partition_column(findings, TARGET) ? "snapshot" : "whole";
}

static void write_column_rule(GString *out, const char *name, const ColumnRule *rule)
{
    if (!rule->target && !rule->sql[SOURCE] && !rule->tolerance && rule->scale == RULE_NO_LIMIT)
        return;
    g_string_append(out, out->len > 0 ? ", {" : " {");
    write_text(out, "name", name);
    write_text(out, "target", rule->target);
    write_text(out, "source_sql", rule->sql[SOURCE]);
    write_text(out, "tolerance", rule->tolerance);
    if (rule->scale != RULE_NO_LIMIT)
        g_string_append_printf(out, " scale = %d;", rule->scale);
    write_text(out, "rounding", rule->rounding == ROUNDING_TRUNCATE ? "truncate" : NULL);
    g_string_append(out, " }");
}

static void write_columns(GString *out, const Findings *findings)
{
    g_autoptr(GString) rules = g_string_new(NULL);
    g_autoptr(GPtrArray) ignored = g_ptr_array_new();
    g_autoptr(GPtrArray) masked = g_ptr_array_new();
    for (guint i = 0; i < findings->columns->len; i++) {
        const ColumnFinding *column = findings_column(findings, i);
        write_column_rule(rules, column->source->name, &column->rule);
        if (column->ignored)
            g_ptr_array_add(ignored, column->source->name);
        if (column->masked)
            g_ptr_array_add(masked, column->source->name);
    }
    for (guint i = 0; i < findings->computed->len; i++) {
        const ColumnRule *rule = &g_array_index(findings->computed, ColumnRule, i);
        write_column_rule(rules, rule->name, rule);
    }
    if (rules->len > 0)
        g_string_append_printf(out, " columns = (%s );", rules->str);
    config_write_list(out, "ignore_columns", ignored);
    config_write_list(out, "mask_columns", masked);
}

void init_write_comparison(GString *out, const Proposal *proposal)
{
    const Findings *findings = proposal->findings;
    write_text(out, "source_table", proposal->source_table);
    if (proposal->shard_count > 0)
        g_string_append_printf(out, " shards = %u;", proposal->shard_count);
    write_text(out, "source_query", proposal->spec.side[SOURCE].query);
    write_text(out, "source_where", findings->source_where);
    write_text(out, "target_where", proposal->spec.side[TARGET].where);
    write_text(out, "level", level_name(proposal->level));
    write_text(out, "reason", proposal->reason);
    config_write_list(out, "key", findings->key);
    g_string_append(out, findings->refuses_key ? " key = [];" : "");
    config_write_list(out, "sums", proposal->sums);
    write_columns(out, findings);
}

static void write_sentences(GString *out, const char *opening, const GPtrArray *texts)
{
    for (guint i = 0; texts && i < texts->len; i++)
        g_string_append_printf(out, "%s%s", i == 0 ? opening : "; ", (const char *)texts->pdata[i]);
}

void init_write_evidence(GString *out, const Proposal *proposal)
{
    const GPtrArray *doubts = proposal->findings->doubts;
    for (guint i = 0; i < doubts->len; i++)
        g_string_append_printf(out, " # CHECK: %s.", (const char *)doubts->pdata[i]);
    write_sentences(out, " # ", proposal->findings->evidence);
    if (!proposal->hint)
        return;
    g_string_append_printf(out, " # From %s", proposal->hint->origin);
    write_sentences(out, "; ", proposal->hint->notes);
}
