#include "checks/repair/time_forms.h"

#include "checks/db/sqlite/stored_time.h"
#include "checks/repair/fit.h"
#include "checks/scan/summary_query.h"

enum { SAMPLED_ROWS = 1000 };

struct TimeForms {
    const DbColumn *column;
    int counts[STORED_TIME_FORMS];
    bool has_local_dates; /* where it holds dates, each is the instant of a midnight in the connection's zone */
    GString *buffer;
};

static void time_forms_free(gpointer data)
{
    TimeForms *forms = data;
    if (forms == NULL)
        return;
    g_string_free(forms->buffer, TRUE);
    g_free(forms);
}

static bool count_form(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    TimeForms *forms = context;
    forms->counts[stored_time_form(row)]++;
    forms->has_local_dates = forms->has_local_dates || stored_time_read(row, true, &(Moment){0}) == MOMENT_ZONED;
    return true;
}

/* Where the column has no times yet, those that select its partition show the form. */
static void count_bounds(const Relation *target, TimeForms *forms)
{
    for (guint i = 0; i < target->bounds->len; i++) {
        const Bound *bound = &g_array_index(target->bounds, Bound, i);
        if (!bound->calls_function && g_str_equal(bound->column->name, forms->column->name))
            forms->counts[stored_time_form(&bound->value)]++;
    }
}

static bool sample(ResourceBudget *budget, const Relation *target, const Input *input, TimeForms *forms, GError **error)
{
    const DbType *type = &input->column->type;
    g_autofree char *read = relation_read_expression(target, type, input->expression);
    g_autoptr(Sql) has_value = sql_new(target->dialect);
    g_string_printf(has_value->text, "%s IS NOT NULL", input->expression);
    g_autoptr(Sql) sql = relation_select(target, read, has_value);
    g_string_append_printf(sql->text, " LIMIT %d", SAMPLED_ROWS);
    const SummaryQuery query = {.sql = sql, .width = 1, .types = &type, .sink = count_form, .context = forms};
    return summary_query_run(budget, target, &query, error);
}

GPtrArray *time_forms_sample(ResourceBudget *budget, const Plan *plan, GError **error)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(time_forms_free);
    g_ptr_array_set_size(all, (gint)target->inputs->len);
    for (guint i = 0; i < target->inputs->len; i++) {
        const Input *input = relation_input(target, i);
        if (!input->column->type.dynamic || plan_column(plan, i)->comparison.kind != COMPARE_MOMENT)
            continue;
        const TimeForms none = {.column = input->column, .buffer = g_string_new(NULL)};
        all->pdata[i] = g_memdup2(&none, sizeof none);
        count_bounds(target, all->pdata[i]);
        if (!sample(budget, target, input, all->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&all);
}

static bool reads_back(Codec *codec, const Value *value, const CanonicalValue *wanted)
{
    CanonicalValue back;
    return codec_read(codec, value, &back, NULL) && canonical_compare(&back, wanted) == 0;
}

static bool fit_form(TimeForms *forms, StoredTimeForm form, const CanonicalValue *time, Codec *codec, Value *value)
{
    const DbType *const *types = codec->comparison.types;
    const bool is_utc = time->kind == CANONICAL_REPEATED_HOUR || !codec->comparison.wall_clock;
    Moment utc = time->moment;
    Value wall = value_moment(VALUE_TIMESTAMP, time->moment);
    if (is_utc)
        wall.moment.seconds += zone_offset_at(codec->zone, utc.seconds);
    const bool of_dates = types_are_dates(types[SOURCE], types[TARGET]);
    if ((of_dates || codec->type->kind == TYPE_DATE) && wall.moment.seconds % SECONDS_PER_DAY == 0 && utc.picos == 0)
        wall.kind = VALUE_DATE;
    if (!is_utc && (!of_dates || wall.kind != VALUE_DATE || forms->has_local_dates))
        utc.seconds = zone_to_utc(codec->zone, utc.seconds);
    *value = stored_time_write(form, utc, &wall, forms->buffer);

    /* A column of text would keep only 15 digits of a float. */
    if (codec->type->kind == TYPE_TEXT && value->kind != VALUE_TEXT) {
        value_append(g_string_truncate(forms->buffer, 0), value);
        *value = value_text(forms->buffer->str, forms->buffer->len);
    }
    return reads_back(codec, value, time);
}

/* Removes it from `counts`. STORED_NO_TIME if none is left. */
static StoredTimeForm take_commonest(int counts[STORED_TIME_FORMS])
{
    StoredTimeForm best = STORED_NO_TIME;
    counts[STORED_NO_TIME] = 0;
    for (StoredTimeForm form = STORED_TEXT; form < STORED_TIME_FORMS; form++)
        if (counts[form] > counts[best])
            best = form;
    counts[best] = 0;
    return best;
}

bool time_forms_fit(TimeForms *forms, const Row *source, size_t column, Codec *codec, Value *value)
{
    const CanonicalValue *time = &source->canonicals[column];
    if (!canonical_is_time(time) && time->kind != CANONICAL_REPEATED_HOUR)
        return fit_value(source, column, forms->column, codec, value);
    int counts[STORED_TIME_FORMS];
    memcpy(counts, forms->counts, sizeof counts);
    bool has_times = false;
    bool has_text = false;
    for (StoredTimeForm form = take_commonest(counts); form != STORED_NO_TIME; form = take_commonest(counts)) {
        if (fit_form(forms, form, time, codec, value))
            return true;
        has_times = true;
        has_text = has_text || form <= STORED_ZONED_TEXT_T;
    }
    if (source->codecs[column]->type->dynamic &&
        fit_form(forms, stored_time_form(&source->values[column]), time, codec, value))
        return true;
    if (!has_text && (has_times || type_is_number(codec->type)))
        return !has_times && fit_form(forms, STORED_UNIX_SECONDS, time, codec, value);
    /* Only an offset tells apart the two times of an hour that repeats. */
    return fit_value(source, column, forms->column, codec, value) ||
           fit_form(forms, STORED_ZONED_TEXT, time, codec, value);
}
