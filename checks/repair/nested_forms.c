#include "checks/repair/nested_forms.h"

#include "checks/db/postgresql/nested_input.h"
#include "checks/scan/summary_query.h"
#include "checks/values/capacity.h"
#include "checks/values/codec_nested.h"

/* For LIKE. In SQL Server, an opening square bracket would begin a class. */
static const char *own_text_pattern(const DbType *nested)
{
    return nested->kind == TYPE_ARRAY ? "%}" : nested->kind == TYPE_STRUCT ? "(%" : "\"%";
}

static const char *json_pattern(const DbType *nested)
{
    return nested->kind == TYPE_ARRAY ? "%]" : "{%";
}

static bool count_like(ResourceBudget *budget, const Relation *target, const Input *input, const char *pattern,
                       int64_t *rows, GError **error)
{
    g_autoptr(Sql) condition = sql_new(target->dialect);
    g_string_printf(condition->text, "%s LIKE '%s'", input->expression, pattern);
    return summary_query_count(budget, target, condition, rows, error);
}

static bool may_hold_own_text(const Input *input, const DbType *source)
{
    const DbType *type = &input->column->type;
    return type_is_nested(source) && (source->kind != TYPE_MAP || source->notation == NOTATION_HSTORE) &&
           (type->kind == TYPE_TEXT || type->kind == TYPE_ANY) && !type->is_enum && !input->derived;
}

bool *nested_forms_count(ResourceBudget *budget, const Plan *plan, GError **error)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    g_autofree bool *has_own_text = g_new0(bool, target->inputs->len);
    for (guint i = 0; i < target->inputs->len; i++) {
        const Input *input = relation_input(target, i);
        const DbType *source = plan_column(plan, i)->comparison.types[SOURCE];
        if (!may_hold_own_text(input, source))
            continue;
        int64_t own = 0;
        int64_t json = 0;
        if (!count_like(budget, target, input, own_text_pattern(source), &own, error))
            return NULL;
        if (own > 0 && !count_like(budget, target, input, json_pattern(source), &json, error))
            return NULL;
        has_own_text[i] = own > json;
    }
    return g_steal_pointer(&has_own_text);
}

static bool append_canonical(GString *out, Codec *codec, const Value *value)
{
    CanonicalValue canonical;
    if (!codec_read(codec, value, &canonical, NULL))
        return false;
    canonical_write(out, &canonical);
    return true;
}

void nested_forms_respell(Codec *codec, Value *value)
{
    g_autoptr(GString) text =
        value->kind == VALUE_TEXT ? postgresql_nested_input(codec->nested, value->data, value->length) : NULL;
    if (text == NULL)
        return;
    const Value respelled = value_text(text->str, text->len);
    g_autoptr(GString) wanted = g_string_new(NULL);
    g_autoptr(GString) back = g_string_new(NULL);
    if (!append_canonical(wanted, codec, value) || !append_canonical(back, codec, &respelled))
        return;
    if (!g_string_equal(wanted, back) ||
        !capacity_holds(codec->type, &(CanonicalValue){.kind = CANONICAL_JSON}, &respelled))
        return;
    g_string_append_len(g_string_truncate(codec->text, 0), text->str, (gssize)text->len);
    *value = value_text(codec->text->str, codec->text->len);
}
