#include "checks/rules/row_rule.h"

#include "checks/plan/column_plan.h"

#define PLAIN_TYPE(kind_, name_)                                                                                       \
    {                                                                                                                  \
        .kind = (kind_), .name = (name_), .length = UNBOUNDED, .precision = UNBOUNDED, .scale = UNBOUNDED,             \
        .digits = UNBOUNDED                                                                                            \
    }

static const DbType text_type = PLAIN_TYPE(TYPE_TEXT, "text");
static const DbType bound_types[] = {[BOUND_NUMBER] = PLAIN_TYPE(TYPE_DECIMAL, "a number"),
                                     [BOUND_MOMENT] = PLAIN_TYPE(TYPE_TIMESTAMP, "a date"),
                                     [BOUND_TIME] = PLAIN_TYPE(TYPE_TIME, "a time of day")};

static const DbType stored_time_type = {.kind = TYPE_TIMESTAMP, .name = "a date", .digits = UNBOUNDED, .dynamic = true};

static void row_rule_free(gpointer data)
{
    RowRule *rule = data;
    g_array_unref(rule->columns);
    g_array_unref(rule->intervals);
    g_array_unref(rule->values);
    g_ptr_array_unref(rule->storage);
    g_free(rule);
}

GPtrArray *row_rules_new(void)
{
    return g_ptr_array_new_with_free_func(row_rule_free);
}

bool row_rule_fits(const Plan *plan, const Rule *rule)
{
    if (!rule_tests_rows(rule))
        return false;
    for (char *const *name = rule->columns; *name != NULL; name++)
        if (plan_tested_column(plan, *name) == NO_COLUMN)
            return false;
    return true;
}

CanonicalValue row_rule_wall_time(const CanonicalValue *value, GTimeZone *zone)
{
    CanonicalValue wall = *value;
    if (value->kind == CANONICAL_REPEATED_HOUR) {
        wall.kind = CANONICAL_MOMENT;
        wall.moment.seconds += zone_offset_at(zone, value->moment.seconds);
    }
    return wall;
}

static CanonicalValue keep(RowRule *rule, const CanonicalValue *value)
{
    GString *bytes = g_string_new(NULL);
    g_ptr_array_add(rule->storage, bytes);
    canonical_write(bytes, value);
    const char *at = bytes->str;
    return canonical_take(&at);
}

/* A time with no offset is as the column has it written; if that holds instants, it is on the business's clock. */
static GTimeZone *zone_of_settings(const Plan *plan, const Comparison *comparison)
{
    return comparison->wall_clock ? plan_relation(plan, TARGET, 0)->zone : plan->spec->timezone;
}

static bool read_setting(RowRule *rule, const Plan *plan, const Comparison *comparison, const char *text,
                         CanonicalValue *value, GError **error)
{
    const DbType *type = comparison->kind == COMPARE_NUMBER && type_is_number(comparison->types[TARGET])
                             ? &bound_types[BOUND_NUMBER]
                             : &text_type;
    g_autoptr(Codec) codec = codec_new(comparison, TARGET, type, zone_of_settings(plan, comparison));
    const Value written = value_text(text, strlen(text));
    if (!codec_read(codec, &written, value, error))
        return false;
    *value = keep(rule, value);
    return true;
}

/* A bound is not rounded as the column's values are. */
static bool read_bound(RowRule *rule, const Plan *plan, const char *text, CanonicalValue *bound, GError **error)
{
    *bound = (CanonicalValue){.kind = CANONICAL_NULL};
    if (text == NULL)
        return true;
    const DbType *type = &bound_types[rule_bound_kind(text)];
    const CompareOptions options = {.scale = UNBOUNDED, .digits = UNBOUNDED};
    Comparison exact = comparison_choose(type, type, &options);
    exact.wall_clock = rule->reading.wall_clock;
    if (!read_setting(rule, plan, &exact, text, bound, error))
        return false;
    *bound = row_rule_wall_time(bound, zone_of_settings(plan, &exact));
    return true;
}

static bool add_interval(RowRule *rule, const Plan *plan, const char *min, const char *max, GError **error)
{
    ValueInterval interval = {0};
    if (!read_bound(rule, plan, min, &interval.min, error) || !read_bound(rule, plan, max, &interval.max, error))
        return false;
    interval.kind = min != NULL ? interval.min.kind : interval.max.kind;
    g_array_append_val(rule->intervals, interval);
    return true;
}

/* In SQLite a column of any type may hold times, as text or as numbers. */
static bool may_store_times(const Comparison *comparison)
{
    return comparison->types[SOURCE]->dynamic && comparison->types[TARGET]->dynamic;
}

static bool read_column_as(RowRule *rule, BoundKind kind, GError **error)
{
    const Comparison own = rule->reading;
    const bool stores_times = kind == BOUND_MOMENT && may_store_times(&own);
    const Comparison wanted =
        comparison_choose(&text_type, stores_times ? &stored_time_type : &bound_types[kind], &own.options);
    if (own.kind == wanted.kind)
        return true;
    if (own.kind != COMPARE_TEXT && own.kind != COMPARE_AS_STORED && own.kind != COMPARE_NOTATION &&
        !(stores_times && own.kind == COMPARE_NUMBER))
        return FAIL(error, ERROR_USAGE, "'%s' is %s, and not %s", rule->rule->columns[0], own.types[TARGET]->name,
                    bound_types[kind].name);
    rule->reading = wanted;
    rule->reading.trims = own.trims;
    rule->reading.rounds = false;
    rule->reading.options.scale = rule->reading.options.digits = UNBOUNDED;
    rule->reads_text_again = true;
    return true;
}

static bool bind_range(RowRule *rule, const Plan *plan, GError **error)
{
    const char *min = rule->rule->min;
    const char *max = rule->rule->max;
    if (!read_column_as(rule, rule_bound_kind(min != NULL ? min : max), error))
        return false;
    return add_interval(rule, plan, min, max, error);
}

static CanonicalValue whole_number(int64_t number)
{
    return (CanonicalValue){.kind = CANONICAL_NUMBER, .number.units = number};
}

/* A number is a Unix time in seconds, milliseconds, microseconds or nanoseconds. */
static void add_epoch_intervals(RowRule *rule, int64_t earliest, int64_t latest)
{
    for (int64_t unit = 1; unit <= 1000000000 && latest < INT64_MAX / unit; unit *= 1000) {
        const ValueInterval interval = {
            .kind = CANONICAL_NUMBER, .min = whole_number(MAX(earliest, 0) * unit), .max = whole_number(latest * unit)};
        g_array_append_val(rule->intervals, interval);
    }
}

/* 20261224 */
static int64_t day_number(int64_t unix_seconds, GTimeZone *zone)
{
    g_autofree char *text = partition_format(partition_containing(GRAIN_DAY, MAX(unix_seconds, 0), zone), "%Y%m%d");
    return g_ascii_strtoll(text, NULL, 10);
}

static void add_day_number_interval(RowRule *rule, int64_t earliest, int64_t latest, GTimeZone *zone)
{
    const ValueInterval interval = {.kind = CANONICAL_NUMBER,
                                    .min = whole_number(day_number(earliest, zone)),
                                    .max = whole_number(day_number(latest, zone))};
    g_array_append_val(rule->intervals, interval);
}

static char *instant_text(int64_t unix_seconds)
{
    return value_to_text(&(Value){.kind = VALUE_INSTANT, .moment.seconds = unix_seconds});
}

/*
 * A value far in the future, such as 9999-12-31, shows nothing of when rows last arrived. The limit is a midnight, so
 * that a check which is resumed on the same day has the same one.
 */
static bool bind_fresh(RowRule *rule, const Plan *plan, int64_t now, GError **error)
{
    const Comparison own = rule->reading;
    const int64_t end =
        plan_is_partitioned(plan) ? MIN(partition_end(*plan->request.partition, plan->spec->timezone), now) : now;
    const int64_t earliest = end - rule->rule->within / G_TIME_SPAN_SECOND;
    const int64_t latest = (now / SECONDS_PER_DAY + 2) * SECONDS_PER_DAY;
    if (own.kind == COMPARE_NUMBER || own.kind == COMPARE_AS_STORED) {
        add_epoch_intervals(rule, earliest, latest);
        add_day_number_interval(rule, earliest, latest, plan->spec->timezone);
    }
    if (own.kind == COMPARE_NUMBER && !may_store_times(&own))
        return true;
    if (!read_column_as(rule, BOUND_MOMENT, error))
        return false;
    const bool holds_days = own.types[SOURCE]->kind == TYPE_DATE || own.types[TARGET]->kind == TYPE_DATE;
    g_autofree char *min = instant_text(holds_days ? earliest - SECONDS_PER_DAY + 1 : earliest);
    g_autofree char *max = instant_text(latest);
    if (!add_interval(rule, plan, min, max, error))
        return false;

    /* A text that is only a date reads as its midnight. */
    GTimeZone *zone = plan_relation(plan, TARGET, 0)->zone;
    g_autofree char *midnight = instant_text(partition_start(partition_containing(GRAIN_DAY, earliest, zone), zone));
    return !rule->reads_text_again || add_interval(rule, plan, midnight, midnight, error);
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    return canonical_compare(a, b);
}

static bool add_value(RowRule *rule, const Plan *plan, const char *text, GError **error)
{
    const Comparison *comparison = &rule->reading;
    const DbType *type = comparison->types[TARGET];
    CanonicalValue value;
    if (!read_setting(rule, plan, comparison, text, &value, error))
        return false;
    const bool is_never_text = comparison->kind > COMPARE_BINARY && comparison->kind != COMPARE_NOTATION;
    if (value.kind == CANONICAL_TEXT && is_never_text && type->kind != TYPE_TEXT && !type->dynamic)
        return FAIL(error, ERROR_USAGE, "'%s' is %s, which cannot be \"%s\"", rule->rule->columns[0], type->name, text);
    g_array_append_val(rule->values, value);

    /* A column with no type may hold 7 as a number or as text. */
    if (comparison->kind != COMPARE_AS_STORED || !spec_is_number(text))
        return true;
    if (!read_bound(rule, plan, text, &value, error))
        return false;
    g_array_append_val(rule->values, value);
    return true;
}

static bool bind_values(RowRule *rule, const Plan *plan, GError **error)
{
    for (char *const *text = rule->rule->values; *text != NULL; text++)
        if (!add_value(rule, plan, *text, error))
            return false;
    g_array_sort(rule->values, compare_values);
    return true;
}

static bool bind_settings(RowRule *rule, const Plan *plan, int64_t now, GError **error)
{
    const CompareKind kind = rule->reading.kind;
    switch (rule->rule->kind) {
    case RULE_VALUES:
        return bind_values(rule, plan, error);
    case RULE_RANGE:
        return bind_range(rule, plan, error);
    case RULE_FRESH:
        return bind_fresh(rule, plan, now, error);
    case RULE_PATTERN:
        return (kind != COMPARE_BINARY && kind < COMPARE_JSON) ||
               FAIL(error, ERROR_USAGE, "'%s' is %s, which has no text to match", rule->rule->columns[0],
                    rule->reading.types[TARGET]->name);
    default:
        return true;
    }
}

bool row_rules_add(GPtrArray *rules, const Plan *plan, guint position, int64_t now, GError **error)
{
    RowRule *rule = g_new(RowRule, 1);
    *rule = (RowRule){.rule = spec_rule(plan->spec, position),
                      .position = position,
                      .columns = g_array_new(FALSE, FALSE, sizeof(size_t)),
                      .intervals = g_array_new(FALSE, FALSE, sizeof(ValueInterval)),
                      .values = g_array_new(FALSE, FALSE, sizeof(CanonicalValue)),
                      .storage = g_ptr_array_new_with_free_func((GDestroyNotify)bytes_free)};
    g_ptr_array_add(rules, rule);
    for (char *const *name = rule->rule->columns; *name != NULL; name++) {
        const size_t column = (size_t)plan_tested_column(plan, *name);
        g_array_append_val(rule->columns, column);
        rule->is_masked = rule->is_masked || plan_column(plan, column)->masked;
    }
    rule->reading = plan_column(plan, row_rule_column(rule, 0))->comparison;
    return bind_settings(rule, plan, now, error) || rule_fail(rule->rule, error);
}

Plan *row_rules_plan(const Plan *whole, const bool *wanted, Side side, int64_t now, GPtrArray *rules, GError **error)
{
    g_autoptr(Plan) plan = column_plan_new(whole, error);
    if (plan == NULL)
        return NULL;
    if (side == TARGET)
        column_plan_add_key(plan);
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < spec_rule_count(whole->spec); i++) {
        const Rule *rule = spec_rule(whole->spec, i);
        if (!rule_tests_rows(rule) || (wanted != NULL && !wanted[i]))
            continue;
        g_array_append_val(positions, i);
        for (char *const *name = rule->columns; *name != NULL; name++) {
            if (!column_plan_add(plan, *name, "column", error)) {
                rule_fail(rule, error);
                return NULL;
            }
        }
    }
    if (!column_plan_finish(plan, error))
        return NULL;
    for (guint i = 0; i < positions->len; i++)
        if (!row_rules_add(rules, plan, g_array_index(positions, guint, i), now, error))
            return NULL;
    return g_steal_pointer(&plan);
}
