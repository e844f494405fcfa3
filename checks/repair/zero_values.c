#include "checks/repair/zero_values.h"

bool zero_values_keep_date(const RepairWriter *writer, const Row *source, size_t column, Value *value)
{
    const DbType *own = source->codecs[column]->type;
    const DbType *target = &relation_input(writer->target, column)->column->type;
    const CanonicalKind kind = source->canonicals[column].kind;
    *value = source->values[column];
    if (!source->relation->dialect->has_zero_values || !writer->target->dialect->has_zero_values ||
        !type_is_moment(own) || !type_is_moment(target) || value->kind != VALUE_TEXT ||
        (kind != CANONICAL_NULL && kind != CANONICAL_TEXT))
        return false;

    /* Any but the zero date is compared by its text, which another type would change. */
    const bool is_zero =
        kind == CANONICAL_NULL ||
        bytes_compare(source->canonicals[column].data, source->canonicals[column].length, "0000-00-00", 10) == 0;
    return is_zero || (own->kind == target->kind && own->scale == target->scale);
}

static bool has_empty_enum(const RepairWriter *writer, const Row *source)
{
    for (size_t i = 0; i < writer->plan->role_end[ROLE_DETAIL]; i++) {
        const DbType *type = &relation_input(writer->target, i)->column->type;
        const Value *value = &source->values[i];
        if (type->is_enum && type->notation != NOTATION_SET && value_has_bytes(value) && value->length == 0)
            return true;
    }
    return false;
}

void zero_values_append_statement(const RepairWriter *writer, const Row *source, const char *statement, GString *out)
{
    const char *pattern = writer->target->dialect->outside_strict_mode;
    g_autofree char *filled = sql_fill(pattern != NULL && has_empty_enum(writer, source) ? pattern : "$", statement);
    g_string_append(out, filled);
}
