#include "checks/match/value_list.h"

void sql_append_one_of(Sql *sql, const Input *input, Codec *codec, const GPtrArray *values)
{
    const uint32_t most = sql->dialect->max_list_items != 0 ? sql->dialect->max_list_items : UINT32_MAX;
    const bool has_null = ((const CanonicalValue *)values->pdata[0])->kind == CANONICAL_NULL;
    uint32_t count = 0;
    sql_append(sql, "(");
    for (guint i = has_null; i < values->len; i++) {
        Value value;
        if (!codec_value(codec, values->pdata[i], &value))
            continue;
        if (count++ % most == 0)
            g_string_append_printf(sql->text, "%s%s IN (", count > 1 ? ") OR " : "", input->expression);
        else
            sql_append(sql, ", ");
        sql_append_value(sql, &input->column->type, &value);
    }
    sql_append(sql, count > 0 ? ")" : has_null ? "" : "1 = 0");
    if (has_null)
        g_string_append_printf(sql->text, "%s%s IS NULL", count > 0 ? " OR " : "", input->expression);
    sql_append(sql, ")");
}
