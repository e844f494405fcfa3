#include "checks/plan/shown_select.h"

#include "common/secret.h"

/* Another SQLite client lacks time_functions.h, so the column is taken to hold ISO times on the connection's clock. */
static Bound with_built_in_function(const Relation *relation, Bound bound, GStringChunk *texts)
{
    const bool is_date = bound.value.kind == VALUE_DATE;
    g_autofree char *name = sql_name(relation->dialect, bound.column->name);
    g_autofree char *call = sql_fill(is_date ? "date($)" : "datetime($)", name);
    bound.expression = g_string_chunk_insert(texts, call);
    if (!is_date)
        bound.value.moment.seconds += zone_offset_at(relation->zone, bound.value.moment.seconds);
    return bound;
}

char *shown_select(const Relation *relation)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(Bound));
    bool is_approximate = false;
    for (guint i = 0; i < relation->bounds->len; i++) {
        const Bound *given = &g_array_index(relation->bounds, Bound, i);
        const Bound bound = given->calls_function ? with_built_in_function(relation, *given, texts) : *given;
        g_array_append_val(bounds, bound);
        is_approximate = is_approximate || given->calls_function;
    }
    Relation shown = *relation;
    shown.bounds = bounds;
    g_autoptr(Sql) filter = sql_new_literal(relation->dialect);
    relation_append_filter(&shown, filter);
    g_autoptr(Sql) sql = relation_select(&shown, "*", filter);
    if (is_approximate)
        sql_append(sql, "\n-- the check itself reads more forms of time than SQLite does");
    if (relation->dialect->set_offset != NULL) {
        g_autofree char *zone = sql_set_offset(relation->dialect, relation->utc_offset);
        g_string_prepend(g_string_prepend(sql->text, ";\n"), zone);
    }
    return secret_scrub(sql->text->str);
}
