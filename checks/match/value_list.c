#include "checks/match/value_list.h"

#include "checks/db/sqlite/time_functions.h"

/* Whether the column's times may have any form, and so are found through a function. */
static bool has_stored_times(const Codec *codec)
{
    return codec->type->dynamic && codec->comparison.kind == COMPARE_MOMENT;
}

static bool has_dates(const Codec *codec)
{
    return types_are_dates(codec->comparison.types[SOURCE], codec->comparison.types[TARGET]);
}

static char *listed_expression(const Input *input, const Codec *codec)
{
    if (!has_stored_times(codec))
        return g_strdup(input->expression);
    g_autofree char *time = has_dates(codec) ? time_functions_date(input->expression, codec->zone)
                                             : time_functions_utc(input->expression, codec->zone, codec->zone);
    return g_strdup_printf("coalesce(%s, %s)", time, input->expression);
}

static bool listed_value(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    const bool is_repeated = canonical->kind == CANONICAL_REPEATED_HOUR;
    if (!has_stored_times(codec) || (!is_repeated && !canonical_is_time(canonical)))
        return codec_value(codec, canonical, value);
    *value = value_moment(VALUE_TIMESTAMP, canonical->moment);
    if (has_dates(codec) && is_repeated)
        value->moment.seconds += zone_offset_at(codec->zone, canonical->moment.seconds);
    else if (!has_dates(codec) && !is_repeated && codec->comparison.wall_clock)
        value->moment.seconds = zone_to_utc(codec->zone, canonical->moment.seconds);
    return true;
}

void sql_append_one_of(Sql *sql, const Input *input, Codec *codec, const GPtrArray *values)
{
    const uint32_t most = sql->dialect->max_list_items != 0 ? sql->dialect->max_list_items : UINT32_MAX;
    const bool has_null = ((const CanonicalValue *)values->pdata[0])->kind == CANONICAL_NULL;
    g_autofree char *listed = listed_expression(input, codec);
    uint32_t count = 0;
    sql_append(sql, "(");
    for (guint i = has_null; i < values->len; i++) {
        Value value;
        if (!listed_value(codec, values->pdata[i], &value))
            continue;
        if (count++ % most == 0)
            g_string_append_printf(sql->text, "%s%s IN (", count > 1 ? ") OR " : "", listed);
        else
            sql_append(sql, ", ");
        sql_append_value(sql, &input->column->type, &value);
    }
    sql_append(sql, count > 0 ? ")" : has_null ? "" : "1 = 0");
    if (has_null)
        g_string_append_printf(sql->text, "%s%s IS NULL", count > 0 ? " OR " : "", input->expression);
    sql_append(sql, ")");
}
