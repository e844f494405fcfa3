#include "checks/model/result.h"

static const char *const status_names[] = {"match", "differ", "error", "waiting", NULL};
static const char *const severity_names[] = {"none", "minor", "warning", "critical", NULL};
static const char *const kind_names[] = {"missing", "extra", "changed", NULL};
static const char *const level_names[] = {"L1", "L2", "L3", NULL};

static char *copy_text(const char *text)
{
    return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

static void free_sides(char *const value[SIDES])
{
    g_free(value[SOURCE]);
    g_free(value[TARGET]);
}

static void metric_free(gpointer data)
{
    Metric *metric = data;
    g_free(metric->name);
    g_clear_pointer(&metric->group, g_ptr_array_unref);
    free_sides(metric->value);
    g_free(metric);
}

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_free(cause->code);
    g_free(cause->evidence);
    g_free(cause->next);
    g_free(cause);
}

static void schema_finding_free(gpointer data)
{
    SchemaFinding *finding = data;
    g_free(finding->aspect);
    g_free(finding->column);
    free_sides(finding->value);
    g_free(finding->message);
    g_free(finding);
}

static void count_free(gpointer data)
{
    NamedCount *count = data;
    g_free(count->name);
    g_free(count);
}

static void forget_counts(TableResult *result)
{
    result->rows = (RowCounts){.side = {COUNT_UNKNOWN, COUNT_UNKNOWN},
                               .kind = {COUNT_UNKNOWN, COUNT_UNKNOWN, COUNT_UNKNOWN},
                               .in_flight = COUNT_UNKNOWN,
                               .waived = COUNT_UNKNOWN};
}

TableResult *result_new(const TableSpec *spec, const Partition *partition)
{
    TableResult *result = g_new0(TableResult, 1);
    if (spec != NULL) {
        result->table = copy_text(spec->id);
        result->owner = copy_text(spec->owner);
    }
    result->level = result->configured_level = spec != NULL ? spec->level : LEVEL_L1;
    char label[PARTITION_LABEL_SIZE];
    result->partition = partition != NULL ? g_strdup(partition_label(*partition, label)) : NULL;
    forget_counts(result);
    result->metrics = g_ptr_array_new_with_free_func(metric_free);
    result->difference_list = difference_list_new();
    result->column_rows = g_ptr_array_new_with_free_func(count_free);
    result->shard_rows = g_ptr_array_new_with_free_func(count_free);
    result->causes = g_ptr_array_new_with_free_func(cause_free);
    result->schema = g_ptr_array_new_with_free_func(schema_finding_free);
    result->rules = rule_results_new();
    result->waivers = waivers_new();
    result->statements = fields_new();
    GPtrArray **const strings[] = {&result->findings, &result->notes,     &result->key_columns,
                                   &result->covered,  &result->uncovered, &result->ignored};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = g_ptr_array_new_with_free_func(g_free);
    result->sampled = 1;
    result->started_at = g_get_real_time();
    return result;
}

void result_free_details(TableResult *result)
{
    GPtrArray **const lists[] = {&result->metrics, &result->column_rows, &result->shard_rows, &result->causes,
                                 &result->schema,  &result->findings,    &result->notes,      &result->key_columns,
                                 &result->covered, &result->uncovered,   &result->ignored,    &result->rules,
                                 &result->waivers, &result->statements};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_clear_pointer(lists[i], g_ptr_array_unref);
    g_clear_pointer(&result->digest_layout, g_free);
    for (Side side = SOURCE; side < SIDES; side++) {
        g_clear_pointer(&result->relation[side], g_free);
        g_clear_pointer(&result->filter[side], g_free);
    }
}

void result_free(TableResult *result)
{
    if (result == NULL)
        return;
    result_free_details(result);
    char *const texts[] = {result->table,       result->partition,     result->owner,   result->method, result->error,
                           result->unreachable, result->differs_since, result->runbook, result->job_url};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    difference_list_unref(result->difference_list);
    spool_free(result->spooled);
    g_free(result);
}

void result_fail(TableResult *result, const GError *error)
{
    GPtrArray *const lists[] = {result->metrics,  result->column_rows, result->shard_rows, result->causes,
                                result->findings, result->covered,     result->rules,      result->waivers};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_set_size(lists[i], 0);
    result_drop_differences(result);
    forget_counts(result);
    result->examined_rows = 0;
    result->lower_bounds = false;
    result->status = STATUS_ERROR;
    result->severity = severity_of_failure(result->configured_level);
    g_free(result->error);
    result->error = copy_text(error->message);
    result->interrupted = error_is(error, ERROR_INTERRUPTED);
}

static char *format_text(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

static char *format_text(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return copy_text(text);
}

void result_raise(TableResult *result, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_insert(result->findings, severity > result->severity ? 0 : -1, format_text(format, arguments));
    va_end(arguments);
    result->severity = MAX(result->severity, severity);
}

void result_note(TableResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = format_text(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(result->notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(result->notes, note);
}

static gpointer add_copy(GPtrArray *list, gconstpointer item, size_t size)
{
    gpointer copy = g_memdup2(item, size);
    g_ptr_array_add(list, copy);
    return copy;
}

Metric *result_add_metric(TableResult *result, const char *name, const char *source, const char *target)
{
    const Metric metric = {.name = copy_text(name), .value = {copy_text(source), copy_text(target)}};
    return add_copy(result->metrics, &metric, sizeof metric);
}

Cause *result_add_cause(TableResult *result, const char *code, const char *evidence, const char *next)
{
    const Cause cause = {.code = copy_text(code), .evidence = copy_text(evidence), .next = copy_text(next)};
    return add_copy(result->causes, &cause, sizeof cause);
}

SchemaFinding *result_add_schema(TableResult *result, const char *aspect, const char *column, const char *source,
                                 const char *target, const char *message)
{
    const SchemaFinding finding = {.aspect = copy_text(aspect),
                                   .column = copy_text(column),
                                   .value = {copy_text(source), copy_text(target)},
                                   .message = copy_text(message)};
    return add_copy(result->schema, &finding, sizeof finding);
}

void result_add_waiver(TableResult *result, const Waiver *waiver, const char *what)
{
    result_note(result, "%s: waived by %s (%s)", what, waiver->created_by, waiver->reason);
    for (guint i = 0; i < result->waivers->len; i++)
        if (((const Waiver *)result->waivers->pdata[i])->id == waiver->id)
            return;
    Waiver *copy = waiver_copy(waiver);
    g_clear_pointer(&copy->key, g_ptr_array_unref);
    g_clear_pointer(&copy->key_digest, g_free);
    g_ptr_array_add(result->waivers, copy);
}

const Metric *result_find_metric(const TableResult *result, const char *name)
{
    for (guint i = 0; i < result->metrics->len; i++) {
        const Metric *metric = result->metrics->pdata[i];
        if (metric->group == NULL && strcmp(metric->name, name) == 0)
            return metric;
    }
    return NULL;
}

const Metric *result_find_sum(const TableResult *result, const char *column)
{
    g_autofree char *name = g_strconcat("sum:", column, NULL);
    return result_find_metric(result, name);
}

Cause *result_find_cause(const TableResult *result, const char *code)
{
    for (guint i = 0; i < result->causes->len; i++)
        if (strcmp(((const Cause *)result->causes->pdata[i])->code, code) == 0)
            return result->causes->pdata[i];
    return NULL;
}

void result_drop_differences(TableResult *result)
{
    difference_list_unref(result->difference_list);
    result->difference_list = difference_list_new();
}

void counts_add(GPtrArray *counts, const char *name, int64_t rows)
{
    const NamedCount count = {.name = copy_text(name), .rows = rows};
    add_copy(counts, &count, sizeof count);
}

DifferenceReader result_pick_differences(const TableResult *result, guint limit, int64_t *total)
{
    guint kinds = 0;
    *total = 0;
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++) {
        *total += MAX(result->rows.kind[kind], 0);
        kinds += result->rows.kind[kind] > 0;
    }
    const guint share = difference_list_length(result->difference_list) <= limit ? limit : limit / MAX(kinds, 1);
    return difference_reader_limited(result->difference_list, share);
}

Severity severity_of_failure(Level level)
{
    return level == LEVEL_L3 ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

int result_compare_worst_first(gconstpointer a, gconstpointer b)
{
    static const int status_rank[] = {
        [STATUS_DIFFER] = 0, [STATUS_ERROR] = 1, [STATUS_WAITING] = 2, [STATUS_MATCH] = 3};
    const TableResult *first = *(TableResult *const *)a;
    const TableResult *second = *(TableResult *const *)b;
    if (first->severity != second->severity)
        return (int)second->severity - (int)first->severity;
    if (first->status != second->status)
        return status_rank[first->status] - status_rank[second->status];
    const int order = g_strcmp0(first->table, second->table);
    return order != 0 ? order : g_strcmp0(first->partition, second->partition);
}

const char *status_name(Status status)
{
    return status_names[status];
}

const char *severity_name(Severity severity)
{
    return severity_names[severity];
}

const char *difference_kind_name(DifferenceKind kind)
{
    return kind_names[kind];
}

/* The position of `text` among `names`, or -1. */
static int position_of(const char *const *names, const char *text)
{
    for (int i = 0; text != NULL && names[i] != NULL; i++)
        if (g_ascii_strcasecmp(names[i], text) == 0)
            return i;
    return -1;
}

bool status_parse(const char *text, Status *status)
{
    const int position = position_of(status_names, text);
    if (position >= 0)
        *status = (Status)position;
    return position >= 0;
}

bool severity_parse(const char *text, Severity *severity)
{
    const int position = position_of(severity_names, text);
    if (position >= 0)
        *severity = (Severity)position;
    return position >= 0;
}

bool difference_kind_parse(const char *text, DifferenceKind *kind)
{
    const int position = position_of(kind_names, text);
    if (position >= 0)
        *kind = (DifferenceKind)position;
    return position >= 0;
}

bool level_parse(const char *text, Level *level)
{
    const int position = position_of(level_names, text);
    if (position >= 0)
        *level = (Level)(LEVEL_L1 + position);
    return position >= 0;
}
