#include "service/setup/init_rule_columns.h"

#include "checks/plan/column_lookup.h"

/* The most that a config takes. */
enum { MAX_COLUMNS = 32 };

const DbColumn *rule_target_column(const Proposal *proposal, const DbColumn *column)
{
    const ColumnFinding *found = findings_column_named(proposal->findings, column->name);
    return column_finding_is_plain(found) && !column->denied && !found->copy->denied ? found->copy : NULL;
}

static bool is_document(const DbType *type)
{
    return type->kind == TYPE_JSON || type_is_nested(type);
}

/* A CHAR merges 'a' and 'a ', a number '1' and '01', and a time with no zone the hour that the clocks repeat. */
static bool keeps_equality(const DbType *source, const DbType *target)
{
    const bool to_text = target->kind == TYPE_TEXT || target->kind == TYPE_ANY;
    switch (source->kind) {
    case TYPE_TEXT:
        if (source->padded)
            return to_text && !source->dynamic;
        return to_text && (!target->padded || source->is_enum);
    case TYPE_BOOLEAN:
    case TYPE_INTEGER:
    case TYPE_DECIMAL:
        return to_text || type_is_exact_number(target) || target->kind == source->kind;
    case TYPE_DATE:
        return to_text || type_is_moment(target);
    case TYPE_BINARY:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_UUID:
        return to_text || target->kind == source->kind;
    case TYPE_INSTANT:
        return target->kind == TYPE_INSTANT;
    default:
        return false;
    }
}

const char *rule_find_columns(const Proposal *proposal, const GPtrArray *names, GPtrArray *found, const char **doubt)
{
    if (names->len > MAX_COLUMNS)
        return "it has too many columns";
    for (guint i = 0; i < names->len; i++) {
        const DbColumn *column = table_paired_column(proposal->tables[SOURCE], names->pdata[i]);
        const DbColumn *copy = column ? rule_target_column(proposal, column) : NULL;
        if (!copy)
            return "a column is not in the target as it is, or may not be read";
        if (!column_name_is_printable(column))
            return "a column's name cannot be written here";
        if (is_document(&column->type) || is_document(&copy->type))
            return "a column is JSON or nested";
        if (!keeps_equality(&column->type, &copy->type))
            *doubt = "the column's types may disagree on which values are equal";
        g_ptr_array_add(found, column->name);
    }
    return NULL;
}

void rule_note_left_out(Proposal *proposal, RuleKind kind, const GPtrArray *names, const char *reason)
{
    GString *note = g_string_new(NULL);
    g_string_printf(note, "No %s rule for ", rule_kind_names[kind]);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(note, "%s%s", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    g_string_append_printf(note, ": %s.", reason);
    g_ptr_array_add(proposal->rule_notes, g_string_free(note, false));
}
